import { defaultDevice, init } from '@jax-js/jax';
import { ShapeprintError } from '../../errors.ts';
import { optionalPackage } from '../../formats/parsing/decoders.ts';
import { architectureOf } from '../pointnet/architecture.ts';
import { differentiateWithJax } from '../pointnet/autodiff.ts';
import type { Differentiate } from '../pointnet/network.ts';

/** Finds gradients with jax-js on the machine's WebGPU adapter. */
export async function differentiateOnGpu(classes: number, signal?: AbortSignal): Promise<Differentiate> {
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
  const differentiate = differentiateWithJax(architectureOf(classes));
  return (...step) => {
    signal?.throwIfAborted();
    return differentiate(...step);
  };
}
