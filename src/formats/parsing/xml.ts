import { Parser } from 'saxen';
import { checkLimit } from '../limits.ts';
import { decodeText } from '../source.ts';
import { malformed } from './faults.ts';

export type Attributes = Record<string, string | undefined>;

export interface XmlVisitor {
  /** `name` keeps its prefix. */
  open(name: string, attributes: Attributes): void;
  close?(name: string): void;
  text?(text: string): void;
}

export const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

export function walkXml(bytes: Uint8Array, { open, close, text }: XmlVisitor): void {
  checkLimit('documentBytes', bytes.length, 'bytes of XML');
  const parser = new Parser();
  parser.on('openTag', (name, attributes) => open(name, attributes()));
  if (close) parser.on('closeTag', close);
  if (text) parser.on('text', text);
  parser.on('error', () => {
    throw malformed('its XML is damaged or cut short.');
  });
  parser.parse(decodeText(bytes));
}

export interface XmlElement {
  name: string;
  attributes: Attributes;
  children: XmlElement[];
  text: string;
}

/** The root of a document that is small enough to hold as a tree. */
export function parseXml(bytes: Uint8Array): XmlElement {
  const path: XmlElement[] = [{ name: '', attributes: {}, children: [], text: '' }];
  let count = 0;
  walkXml(bytes, {
    open(name, attributes) {
      checkLimit('elements', ++count, 'or more XML elements');
      const element = { name, attributes, children: [], text: '' };
      path[path.length - 1].children.push(element);
      path.push(element);
    },
    close: () => path.pop(),
    text(text) {
      path[path.length - 1].text += text;
    },
  });
  return path[0].children[0] ?? path[0];
}

export const childrenNamed = (element: XmlElement | undefined, name: string): XmlElement[] =>
  element?.children.filter((child) => child.name === name) ?? [];
