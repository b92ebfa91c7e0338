import Papa from 'papaparse';

/** What makes a spreadsheet run a cell as a formula. */
const FORMULA_START = /^[=+\-@\t\r]/;

/** One line of a CSV file. Text that a spreadsheet would run gets a leading apostrophe; numbers stay numbers. */
export const csvRow = (cells: (string | number | boolean | null)[]): string =>
  `${Papa.unparse([cells], { escapeFormulae: FORMULA_START })}\n`;
