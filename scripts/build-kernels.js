// Compiles kernels/*.ts to WebAssembly and embeds it in a module, so that Node and browsers load it alike.
// The module also declares each kernel's parameters, so that the compiler checks the calls.
import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';

const OUTPUT = 'src/kernels/binary.ts';
const sources = readdirSync('kernels')
  .filter((name) => name.endsWith('.ts'))
  .map((name) => `kernels/${name}`);
const flags = ['-O3', '--noAssert', '--runtime', 'stub', '--enable', 'simd', '--use', 'abort=', '-o', 'kernels.wasm'];
// Kernels share helpers that take vectors, which JavaScript could not call and never does.
flags.push('--disableWarning', '112');

const code = sources.map((path) => readFileSync(path, 'utf8')).join('\n');
const signatures = [...code.matchAll(/^export function (\w+)\(([^)]*)\)/gm)];

// The compiler would let one kernel replace another of the same name without a word.
const names = signatures.map(([, name]) => name);
const repeated = names.find((name, i) => names.indexOf(name) !== i);
if (repeated) throw new Error(`Two files in kernels/ export ${repeated}. Rename one.`);

const declarations = signatures
  .filter(([, , parameters]) => !parameters.includes('v128'))
  .map(([, name, parameters]) => {
    const typed = parameters.replace(/: (\w+)/g, (_, type) => (type === 'usize' ? ': Pointer' : ': number'));
    return `  ${name}(${typed}): number;\n`;
  })
  .join('');
const stamp = hash('sha256', [...flags, code, declarations].join('\n'));

if (!existsSync(OUTPUT) || !readFileSync(OUTPUT, 'utf8').includes(stamp)) {
  const { default: asc } = await import('assemblyscript/asc');
  const { error } = await asc.main([...sources, ...flags], {
    stderr: process.stderr,
    writeFile(_name, wasm) {
      const parts = [
        `// Generated from kernels/ (${stamp}).`,
        `export type Kernels<Pointer> = {\n${declarations}};`,
        `export const WASM_BASE64: string = '${wasm.toBase64()}';`,
      ];
      writeFileSync(OUTPUT, parts.join('\n'));
    },
  });
  if (error) throw error;
}
