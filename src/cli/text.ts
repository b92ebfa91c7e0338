// Text as a terminal shows it, where a character takes no, one or two places.
import { eastAsianWidth } from 'get-east-asian-width';

const ASCII = /^[ -~]*$/;
const EMOJI = /\p{Emoji_Presentation}|\ufe0f/u;
let segmenter: Intl.Segmenter | undefined;

/** What a reader takes for single characters, such as a letter with its accent. */
function charactersOf(text: string): string[] {
  if (ASCII.test(text)) return [...text];
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

const placesOf = (character: string): number =>
  EMOJI.test(character) ? 2 : eastAsianWidth(character.codePointAt(0) ?? 0);

export const widthOf = (text: string): number =>
  ASCII.test(text) ? text.length : charactersOf(text).reduce((sum, character) => sum + placesOf(character), 0);

export const padded = (text: string, width: number): string => text + ' '.repeat(Math.max(0, width - widthOf(text)));

/** Lines of at most `width` places. They end after a comma, else between the words of a name, where they have one. */
export function wrapped(text: string, width: number): string[] {
  const lines = [''];
  const add = (piece: string, splitters: ((text: string) => string[])[]): void => {
    if (widthOf((lines.at(-1) + piece).trimEnd()) <= width) lines[lines.length - 1] += piece;
    else if (splitters.length === 0 || widthOf(piece.trimEnd()) <= width) lines.push(piece);
    else for (const part of splitters[0](piece)) add(part, splitters.slice(1));
  };
  add(text, [(all) => all.split(/(?<=[,;] )/), (item) => item.split(/(?<=[ /\\]|\w[-_])/), charactersOf]);
  return lines.map((line) => line.trimEnd());
}

/** The places on a line of a terminal. A file or a pipe has no end to its lines. */
export const windowOf = (stream: NodeJS.WriteStream): number => (stream.isTTY && stream.columns) || Infinity;
