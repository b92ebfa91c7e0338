import type { ComponentChild } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** In CSS pixels, the gaps included. */
const TILE = { width: 170, height: 196 };
/** Rows kept beyond each edge of the window, so that the Tab key always finds a next tile. */
const SPARE_ROWS = 2;

/** A grid that holds only the tiles in and near the window, however many there are. */
export function Grid<Item>({ items, tile }: { items: Item[]; tile(item: Item): ComponentChild }) {
  const frame = useRef<HTMLDivElement>(null);
  const [{ columns, first, rows }, setWindow] = useState({ columns: 1, first: 0, rows: 0 });
  useLayoutEffect(() => {
    const element = frame.current as HTMLDivElement;
    function measure(): void {
      const { top, width } = element.getBoundingClientRect();
      const seen = {
        columns: Math.max(2, Math.floor(width / TILE.width)),
        first: Math.max(0, Math.floor(-top / TILE.height) - SPARE_ROWS),
        rows: width > 0 ? Math.ceil(innerHeight / TILE.height) + 2 * SPARE_ROWS : 0,
      };
      setWindow((old) => (JSON.stringify(old) === JSON.stringify(seen) ? old : seen));
    }
    const resizes = new ResizeObserver(measure);
    const stop = new AbortController();
    resizes.observe(element);
    for (const type of ['scroll', 'resize']) addEventListener(type, measure, { passive: true, signal: stop.signal });
    return () => {
      resizes.disconnect();
      stop.abort();
    };
  }, []);
  const layout = {
    top: `${first * TILE.height}px`,
    gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))`,
    gridAutoRows: `${TILE.height}px`,
  };
  return (
    <div ref={frame} class="grid" style={{ height: `${Math.ceil(items.length / columns) * TILE.height}px` }}>
      <div style={layout}>{items.slice(first * columns, (first + rows) * columns).map(tile)}</div>
    </div>
  );
}
