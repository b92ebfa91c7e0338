import { ShapeprintError } from '../errors.ts';
import { isSound } from './checksum.ts';
import { cachesOf, ON_TEMPLATE } from './derived.ts';
import type { Gallery, NewScan } from './gallery.ts';
import { type Damage, damageOf, type InspectedScan, inspectWithMeshes, isLost, needsItsFile } from './inspect.ts';
import { keepModel, type MatcherFile } from './model.ts';
import { storedSiamese } from './siamese.ts';

export interface GalleryCopy {
  /** The scans that both galleries now hold. */
  scans: number;
  /** Those of them that are new to the receiving one. */
  added: number;
  /** The scans that were too damaged to copy, or were copied without their mesh. */
  damage: Damage[];
}

interface CopyOptions {
  onBatch?: (scans: number) => void;
  onWarning?: (message: string) => void;
}

/** Adds one gallery's scans, model and threshold to another. Run again after a kill, it finishes the job. */
export async function copyGallery(from: Gallery, to: Gallery, options: CopyOptions = {}): Promise<GalleryCopy> {
  await copyModel(from, to);
  await copyThreshold(from, to, options);
  const copy: GalleryCopy = { scans: 0, added: 0, damage: [] };
  let seen = 0;
  for await (const batch of inspectWithMeshes(from)) {
    const sound = batch.filter((scan) => !isLost(scan));
    copy.damage.push(...batch.filter(needsItsFile).map((scan) => damageOf(scan, from)));
    copy.added += (await to.addAll(sound.map(asNew))).length;
    copy.scans += sound.length;
    seen += batch.length;
    options.onBatch?.(seen);
  }
  return copy;
}

/** Damaged caches are made afresh. A relief belongs to its own gallery's template. */
function asNew({ surface = new Uint8Array(), derived, damaged, ...scan }: InspectedScan): NewScan {
  const kept = derived.filter(({ kind }) => !ON_TEMPLATE.includes(kind));
  return { ...scan, stored: { surface, derived: damaged.length > 0 ? [...kept, ...cachesOf(surface)] : kept } };
}

async function copyModel(from: Gallery, to: Gallery): Promise<void> {
  const held = await from.db.selectFrom('attachments').selectAll().where('name', '!=', 'template').executeTakeFirst();
  if (held) {
    if (!isSound(held.content, held.checksum)) {
      throw new ShapeprintError('bad-gallery', `${from.name}: its model is damaged. Restore it from a backup.`);
    }
    await keepModel(to, { name: held.name as MatcherFile['name'], content: held.content });
  } else if (await storedSiamese(to)) {
    throw new ShapeprintError(
      'bad-model',
      `${to.name}: its model must see each scan's file. Enroll the files instead.`,
    );
  }
}

/** A threshold was calibrated for one gallery's scans, so it never loosens the answers about another's. */
async function copyThreshold(from: Gallery, to: Gallery, { onWarning }: CopyOptions): Promise<void> {
  const [{ threshold }, own] = [await from.state(), await to.state()];
  if (threshold === own.threshold) return;
  if (await to.holdsMoreThan(0)) {
    onWarning?.(`${to.name}: it keeps its own threshold, which differs from that of ${from.name}. Calibrate it again.`);
  } else await to.setThreshold(threshold);
}
