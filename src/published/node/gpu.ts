import { defaultDevice, init } from '@jax-js/jax';
import { ShapeprintError } from '../../errors.ts';
import { optionalPackage } from '../../formats/parsing/decoders.ts';

/** Runs `work` with jax-js on the machine's WebGPU adapter. */
export async function withGpu<T>(work: () => Promise<T>): Promise<T> {
  const { create, globals } = await optionalPackage('webgpu', () => import('webgpu'), '--device gpu');
  // jax-js looks for WebGPU where a browser has it.
  Object.assign(Object.assign(globalThis, globals).navigator, { gpu: navigator.gpu ?? create([]) });
  if (!(await init('webgpu')).includes('webgpu')) {
    throw new ShapeprintError(
      'unsupported',
      '--device gpu found no WebGPU adapter. Install a driver, or leave it out.',
    );
  }
  defaultDevice('webgpu');
  return work();
}
