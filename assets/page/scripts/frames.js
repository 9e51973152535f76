// Unpacks a checkpoint when it is first shown. render/page/frames.py packs them.

import { read, run } from "run";

const p = run.modulus;
const unpacked = new Map();

function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export function inflate(base64) {
  const stream = new Response(Uint8Array.fromBase64?.(base64) ?? decode(base64)).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

async function unpack(step) {
  const { bytes, ...frame } = read(`step-${step}`);
  if (!bytes) return { ...frame, step };
  const buffer = await inflate(bytes);
  const square = (i) => new Uint8Array(buffer, i * p * p, p * p);
  const count = run.plaids.length;
  return {
    ...frame,
    step,
    plaids: run.plaids.map((_, i) => square(i)),
    tables: run.networks.map((_, i) => square(count + i)),
    scores: new Int8Array(buffer, (count + run.networks.length) * p * p),
  };
}

export function frameAt(step) {
  if (!unpacked.has(step)) unpacked.set(step, unpack(step));
  return unpacked.get(step);
}
