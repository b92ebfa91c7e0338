import type { ComponentChildren } from 'preact';

interface TableProps<Row> {
  title: string;
  about: string;
  rows: Row[];
  columns: Record<string, (row: Row) => ComponentChildren>;
}

export const Table = <Row,>({ title, about, rows, columns }: TableProps<Row>) =>
  rows.length === 0 ? null : (
    <section class="card">
      <h2>{title}</h2>
      <p>{about}</p>
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              {Object.keys(columns).map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, i) => (
              <tr key={i}>
                {Object.entries(columns).map(([name, cell]) => (
                  <td key={name}>{cell(row)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
