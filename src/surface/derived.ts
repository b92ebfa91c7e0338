import { type Tree, treeInOrder } from '../geometry/neighbours.ts';
import { visibility } from '../geometry/visibility.ts';
import type { Surface } from './surface.ts';

/** Something that follows from a surface. It is built on first use and lives as long as the surface does. */
export function perSurface<T, Key extends object = Surface>(build: (surface: Key) => T): (surface: Key) => T {
  const built = new WeakMap<Key, T>();
  return (surface) => {
    if (!built.has(surface)) built.set(surface, build(surface));
    return built.get(surface) as T;
  };
}

export const treeOf = perSurface((surface): Tree => treeInOrder(surface.points));

export const sightMasksOf = perSurface((surface) => visibility(surface));
