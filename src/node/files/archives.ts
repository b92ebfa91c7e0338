// A file in a zip goes by a path that leads through it: `pack.zip/files/gear.stl`.
import { statSync } from 'node:fs';
import { sep } from 'node:path';

const ZIP_STEP = sep === '/' ? /\.zip(?=\/|$)/gi : /\.zip(?=[/\\]|$)/gi;

function fileStats(path: string) {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats : undefined;
  } catch {
    // The reader reports a missing or forbidden file.
    return undefined;
  }
}

export interface Archive {
  archive: string;
  /** The rest of the path, which is empty for the zip itself. */
  member: string;
  /** Changes when the zip does. */
  version: string;
}

/** The zip that a path names or leads through. */
export function archiveOf(path: string): Archive | undefined {
  if (path.search(ZIP_STEP) < 0) return undefined;
  for (const { index } of path.matchAll(ZIP_STEP)) {
    const archive = path.slice(0, index + '.zip'.length);
    const stats = fileStats(archive);
    if (!stats) continue;
    const member = path.slice(archive.length + 1).replaceAll(sep, '/');
    return { archive, member, version: `${archive} ${stats.ino} ${stats.size} ${stats.ctimeMs}` };
  }
  return undefined;
}
