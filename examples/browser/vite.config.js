// The page loads the demo's files, from the folder in which Vite is started.
import { resolve } from 'node:path';

export default { publicDir: resolve('demo') };
