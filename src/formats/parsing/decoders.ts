import { ShapeprintError } from '../../errors.ts';
import { malformed } from './faults.ts';

/** Runs code that trusts a file's structure, such as a library's, and reports whatever it throws as damage. */
export async function trusting<T>(what: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ShapeprintError) throw error;
    throw malformed(`its ${what} is damaged or cut short.`);
  }
}

/** Starts a WebAssembly decoder on first use, and afresh after a failure, which may have left its memory unsound. */
export function decoder<Module>(what: string, start: () => Promise<Module>) {
  let started: Promise<Module> | undefined;
  return async <T>(work: (module: Module) => T): Promise<T> => {
    started ??= start();
    const module = await started;
    return trusting(what, () => {
      try {
        return work(module);
      } catch (error) {
        started = undefined;
        throw error;
      }
    });
  };
}

/** Loads a package that is too large to install for everyone. */
export async function optionalPackage<Module>(
  name: string,
  load: () => Promise<Module>,
  user = 'this format',
): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    if ((error as { code?: string }).code !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new ShapeprintError(
      'missing-dependency',
      `${user} needs the package ${name}. Run "npm install ${name}", with -g if shapeprint is installed that way.`,
    );
  }
}
