import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A path in the data folder that sits beside the project. */
export const shared = (path = '') => fileURLToPath(new URL(`../../shared/${path}`, import.meta.url));

/** Options for a test that reads that folder. */
export const needsShared = { skip: !existsSync(shared('data')) && 'needs the data sets in ../shared' };
