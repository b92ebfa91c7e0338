import { defaultDevice, init } from '@jax-js/jax';
import { ShapeprintError } from '../../errors.ts';
import { optionalPackage } from '../../formats/parsing/decoders.ts';

/** Runs `work` with jax-js on the machine's WebGPU adapter. */
export async function withGpu<T>(work: () => Promise<T>): Promise<T> {
  const { create, globals } = await optionalPackage('webgpu', () => import('webgpu'), '--device gpu');
  // jax-js looks for WebGPU where a browser has it. Node has a `navigator` only from version 21.
  const scope = Object.assign(globalThis as { navigator?: { gpu?: unknown; userAgent: string } }, globals);
  scope.navigator ??= { userAgent: 'Node.js' };
  scope.navigator.gpu ??= create([]);
  if (!(await init('webgpu')).includes('webgpu')) {
    throw new ShapeprintError(
      'unsupported',
      '--device gpu found no WebGPU adapter. Install a driver, or leave it out.',
    );
  }
  defaultDevice('webgpu');
  return work();
}
