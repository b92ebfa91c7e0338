import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { demo, identify, serve } from '../../src/index.ts';
import { asJson, call } from '../../test/http.js';
import { timed } from '../programs.js';

const WARM_UP_ROUNDS = 2;
const ROUNDS = 6;
const CLIENTS = 50;
const WAVES = 8;

/** The peer here is the library: the same call on the same files, warm, turn about with the HTTP one. */
export default async function identifyOverHttp(folder) {
  const gallery = join(folder, 'gallery.db');
  const scans = (await demo(folder)).map((expected) => ({ expected, bytes: readFileSync(expected.file) }));
  const [single, pooled] = [await serve({ gallery, port: 0, threads: 1 }), await serve({ gallery, port: 0 })];
  const ask = (server, { expected, bytes }) => call(server, 'identify', { files: [[expected.file, bytes]] });
  try {
    const seconds = { ours: 0, peer: 0 };
    for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      for (const scan of scans) {
        const ours = await timed(() => ask(single, scan));
        const peer = await timed(() => identify(scan.expected.file, { gallery }));
        assert.deepEqual([ours.result.body], asJson(peer.result));
        if (round < 0) continue;
        seconds.ours += ours.seconds / (ROUNDS * scans.length);
        seconds.peer += peer.seconds / (ROUNDS * scans.length);
      }
    }
    const crowd = await crowdOn((scan) => ask(pooled, scan), scans);
    return {
      job: 'identify a demo scan over HTTP, against the library',
      ...seconds,
      target: 0.83,
      note: `costs ${(seconds.ours / seconds.peer).toFixed(2)}x; ${crowd}`,
    };
  } finally {
    await Promise.all([single.close(), pooled.close()]);
  }
}

/** Waves of clients at once. Each must get the library's answer or a 503. The memory is the clients' too. */
async function crowdOn(ask, scans) {
  const megabytes = [];
  let refused = 0;
  for (let wave = 0; wave < WAVES; wave++) {
    const clients = Array.from({ length: CLIENTS }, async (_, i) => {
      const scan = scans[i % scans.length];
      const { status, body, headers } = await ask(scan);
      if (status === 503 && headers.has('retry-after')) refused++;
      else assert.deepEqual(body, asJson(scan.expected));
    });
    await Promise.all(clients);
    megabytes.push(Math.round(process.memoryUsage.rss() / 2 ** 20));
  }
  return `${WAVES} waves of ${CLIENTS} clients: ${WAVES * CLIENTS - refused} right, ${refused} told to retry; MB after each: ${megabytes.join(' ')}`;
}
