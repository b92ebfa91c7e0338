// Compiles kernels/*.ts to WebAssembly and embeds it in a module, so that Node and browsers load it alike.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';

const OUTPUT = 'src/kernels/binary.ts';
const sources = readdirSync('kernels')
  .filter((name) => name.endsWith('.ts'))
  .map((name) => `kernels/${name}`);
const flags = ['-O3', '--noAssert', '--runtime', 'stub', '--enable', 'simd', '--use', 'abort=', '-o', 'kernels.wasm'];
// Kernels share helpers that take vectors, which JavaScript could not call and never does.
flags.push('--disableWarning', '112');

// The compiler would let one kernel replace another of the same name without a word.
const names = sources.flatMap((path) => readFileSync(path, 'utf8').match(/(?<=^export function )\w+/gm) ?? []);
const repeated = names.find((name, i) => names.indexOf(name) !== i);
if (repeated) throw new Error(`Two files in kernels/ export ${repeated}. Rename one.`);

const stamp = createHash('sha256')
  .update([...flags, ...sources.map((path) => readFileSync(path, 'utf8'))].join('\n'))
  .digest('hex');

if (!existsSync(OUTPUT) || !readFileSync(OUTPUT, 'utf8').includes(stamp)) {
  const { default: asc } = await import('assemblyscript/asc');
  const { error } = await asc.main([...sources, ...flags], {
    stderr: process.stderr,
    writeFile(_name, wasm) {
      const base64 = Buffer.from(wasm).toString('base64');
      writeFileSync(
        OUTPUT,
        `// Generated from kernels/ (${stamp}).\nexport const WASM_BASE64: string = '${base64}';\n`,
      );
    },
  });
  if (error) throw error;
}
