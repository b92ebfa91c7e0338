// Lists the length units of the EPSG data set: node scripts/epsg-units.js PATH/TO/proj.db, then npm run format.
import { writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';

const proj = new DatabaseSync(process.argv[2], { readOnly: true });
const { value: version } = proj.prepare("select value from metadata where key = 'EPSG.VERSION'").get();
const units = proj
  .prepare(`select cast(code as integer) as code, conv_factor as metres from unit_of_measure
    where auth_name = 'EPSG' and type = 'length' and name not like '% per %' and name not like 'Bin %'`)
  .all();
// A GeoTIFF key holds no code above 32766.
const systems = proj
  .prepare(`select cast(system.code as integer) as code, uom_code as unit
    from (select auth_name, code, coordinate_system_code from projected_crs
      union select auth_name, code, coordinate_system_code from vertical_crs) as system
    join axis using (coordinate_system_code)
    where system.auth_name = 'EPSG' and axis.auth_name = 'EPSG' and coordinate_system_order = 1
      and cast(system.code as integer) < 32767 order by 1`)
  .all();

function ranges(rows) {
  const codes = new Set(rows.map(({ code }) => code));
  const [firsts, lasts] = [-1, 1].map((step) => [...codes].filter((code) => !codes.has(code + step)));
  return firsts.map((first, i) => (first === lasts[i] ? first : `${first}-${lasts[i]}`)).join(' ');
}

const byUnit = [...Map.groupBy(systems, ({ unit }) => unit)].map(([unit, rows]) => [unit, ranges(rows)]);
const table = {
  source: `EPSG Geodetic Parameter Dataset ${version}, by IOGP; written by scripts/epsg-units.js`,
  metresInUnit: Object.fromEntries(units.map(({ code, metres }) => [code, metres])),
  systemsInUnit: Object.fromEntries(byUnit),
};
writeFileSync('src/formats/las/epsg.json', `${JSON.stringify(table, null, 2)}\n`);
