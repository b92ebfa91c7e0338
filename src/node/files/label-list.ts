import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import Papa from 'papaparse';
import { ShapeprintError } from '../../errors.ts';
import { systemCause } from './system-errors.ts';

const SEPARATORS = [',', ';', '\t', '|'];

const pathKey = (...parts: string[]): string => resolve(...parts).normalize();

/** Reads a CSV with the columns `file`, `label` and perhaps `object`, and returns the look-up from a path to its row. */
export async function readLabelList(path: string) {
  const fault = (cause: string) => new ShapeprintError('bad-data-set', `${path}: ${cause}`);
  const bytes = await readFile(path).catch((thrown) => {
    throw fault(systemCause(thrown));
  });
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  if (text.includes('\ufffd')) throw fault('this is not UTF-8 text. Save it as "CSV UTF-8".');
  const table = SEPARATORS.map((separator) => findTable(text, separator)).find(Boolean);
  if (!table) throw fault('no row names the columns "file" and "label".');
  if (table.badQuoteRow) throw fault(`row ${table.badQuoteRow} has a quote that is not closed properly.`);

  const labels = new Map<string, { label: string; object?: string }>();
  for (const { file, label, object, row, overflows } of table.rows) {
    if (!file || !label) continue;
    if (overflows)
      throw fault(`row ${row} has more cells than the header. Put quotes around text with a separator in it.`);
    const key = pathKey(dirname(path), file.replaceAll('\\', '/'));
    const earlier = labels.get(key)?.label ?? label;
    if (earlier !== label) throw fault(`row ${row} calls ${file} "${label}", and an earlier row "${earlier}".`);
    labels.set(key, object ? { label, object } : { label });
  }
  return (file: string) => labels.get(pathKey(file));
}

/** The rows below the header, if there is one when the text is split at `delimiter`. A title may stand above it. */
function findTable(text: string, delimiter: string) {
  const quotesFirst = text.replace(new RegExp(`([${delimiter}]) +"(?!")`, 'g'), '$1"');
  const { data, errors } = Papa.parse<string[]>(quotesFirst, {
    delimiter,
    newline: '\n',
    transform: (cell) => cell.trim(),
  });
  const column = (cells: string[], name: string): number => cells.findIndex((cell) => cell.toLowerCase() === name);
  const header = data.findIndex((cells) => column(cells, 'file') >= 0 && column(cells, 'label') >= 0);
  if (header < 0) return undefined;
  const [file, label, object] = ['file', 'label', 'object'].map((name) => column(data[header], name));
  return {
    rows: data
      .map((cells, i) => ({
        file: cells[file],
        label: cells[label],
        object: cells[object],
        row: i + 1,
        overflows: cells.slice(data[header].length).some(Boolean),
      }))
      .slice(header + 1),
    badQuoteRow: errors.length > 0 ? (errors[0].row ?? 0) + 1 : undefined,
  };
}
