import { shapeCommand } from '../options.ts';

/** Enough to tell sizes apart at a glance; --json has them in full. */
const SHOWN_DIGITS = 4;

export default shapeCommand('info', 'count and measure what 3D files hold', 'info scans/')
  .argument('<path...>', 'files or folders')
  .action(async (paths, options) => {
    const { printResults, reporting } = await import('../output.ts');
    const { info } = await import('../../commands/info.ts');
    await printResults(info(paths, reporting(options)), options, {
      file: ({ file }) => file,
      format: ({ format }) => format,
      points: ({ points }) => points,
      triangles: ({ triangles }) => triangles,
      area: ({ area }) => area,
      size: ({ min, max }) => max.map((end, k) => Number((end - min[k]).toPrecision(SHOWN_DIGITS))).join(' × '),
      unit: ({ unit }) => unit,
      label: ({ label }) => label,
      dropped: ({ dropped }) => dropped,
    });
  });
