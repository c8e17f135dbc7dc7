// The reverse of _page/packing.py.

const ARRAY_TYPES = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

/**
 * @param {string} base64
 * @returns {Promise<PageData>}
 */
export async function unpack(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const end = bytes.indexOf(0);
  const json = new TextDecoder().decode(bytes.subarray(0, end));
  return withArrays(JSON.parse(json), bytes.subarray(end + 1));
}

/**
 * Puts each array in the place of its description. A reviver would visit every text too, and take many times as long.
 * @param {any} value
 * @param {Uint8Array} bytes
 */
function withArrays(value, bytes) {
  if (typeof value !== "object" || value === null || typeof value[0] === "string") return value;
  if (value.dtype) return arrayAt(bytes, value);
  for (const key of Object.keys(value)) value[key] = withArrays(value[key], bytes);
  return value;
}

/**
 * @param {Uint8Array} bytes
 * @param {{dtype: keyof typeof ARRAY_TYPES, start: number, length: number}} place
 */
function arrayAt(bytes, { dtype, start, length }) {
  const array = new ARRAY_TYPES[dtype](length);
  const own = new Uint8Array(array.buffer);
  const size = array.BYTES_PER_ELEMENT;
  for (let byte = 0; byte < size; byte++) {
    for (let i = 0; i < length; i++) own[i * size + byte] = bytes[start + byte * length + i];
  }
  return array;
}
