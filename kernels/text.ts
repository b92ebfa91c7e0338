// The plain lines that fill most text files. Each kernel stops before anything unusual, which the scanner of
// src/formats then reads or reports. The text ends in a line end, so no loop within a line checks its bounds.
const SPACE: u32 = 32;
const ZERO: u32 = 48;
/** Setting this bit turns an ASCII capital into its small letter. */
const LOWER_CASE: u32 = 32;
/** The most digits before or after the point, and the largest power of ten that float64 holds. */
const MOST_DIGITS: usize = 9;
const LARGEST_POWER = 22;

const powersOfTen = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
  1e21, 1e22,
]);

let digitsValue: u32 = 0;
let stop: usize = 0;

function byteAt(at: usize): u32 {
  return u32(load<u8>(at));
}

function isLineEnd(byte: u32): bool {
  return byte === 10 || byte === 13;
}

function skipBlanks(at: usize): usize {
  while (byteAt(at) === SPACE || byteAt(at) === 9) at++;
  return at;
}

function skipWord(at: usize): usize {
  while (byteAt(at) > SPACE) at++;
  return at;
}

/** Reads digits into `digitsValue`, and returns their end. */
function readDigits(at: usize): usize {
  let value: u32 = 0;
  for (let digit = byteAt(at) - ZERO; digit < 10; digit = byteAt(++at) - ZERO) value = 10 * value + digit;
  digitsValue = value;
  return at;
}

function isSign(byte: u32): u32 {
  return u32(byte === 45) | u32(byte === 43);
}

/** Writes the number that is the word at `at`, rounded as the scanner would, and returns its end; 0 if it is unusual. */
function readNumber(at: usize, to: usize): usize {
  const sign = u64(byteAt(at) === 45) << 63;
  const first = at + isSign(byteAt(at));
  at = inline.always(readDigits(first));
  const wholeDigits = at - first;
  let value = f64(digitsValue);
  let decimals: usize = 0;
  if (byteAt(at) === 46) {
    decimals = inline.always(readDigits(at + 1)) - at - 1;
    if (decimals > MOST_DIGITS) return 0;
    at += decimals + 1;
    value = value * load<f64>(powersOfTen + 8 * decimals) + f64(digitsValue);
  }
  if (wholeDigits > MOST_DIGITS || wholeDigits + decimals === 0) return 0;
  let exponent = -i32(decimals);
  if ((byteAt(at) | LOWER_CASE) === 101) {
    const from = at + 1 + isSign(byteAt(at + 1));
    const end = inline.always(readDigits(from));
    exponent += byteAt(at + 1) === 45 ? -i32(digitsValue) : i32(digitsValue);
    if (end === from || end - from > MOST_DIGITS || abs(exponent) > LARGEST_POWER) return 0;
    at = end;
  }
  const power = load<f64>(powersOfTen + 8 * abs(exponent));
  store<u64>(to, reinterpret<u64>(exponent < 0 ? value / power : value * power) | sign);
  return byteAt(at) > SPACE ? 0 : at;
}

/** How many bytes the last of the kernels below has read. */
export function textRead(): usize {
  return stop;
}

/** Where a word that is not read ends; 0 if there is none, or if it starts as a quotation or a comment may. */
function skipPlainWord(at: usize): usize {
  return byteAt(at) < 43 || byteAt(at) === 47 ? 0 : skipWord(at);
}

/** Reads up to `most` lines of at least `width` words, of which those numbered `x`, `y` and `z` are a point. */
export function readPlainRows(
  text: usize,
  length: usize,
  points: usize,
  most: i32,
  width: i32,
  x: i32,
  y: i32,
  z: i32,
): i32 {
  stop = 0;
  for (let row = 0, at = text; row < most; row++, points += 24) {
    while (at < text + length && isLineEnd(byteAt(at))) at++;
    if (at === text + length) return row;
    for (let column = 0; column < width; column++) {
      const axis = column === x ? 0 : column === y ? 1 : column === z ? 2 : -1;
      at = skipBlanks(at);
      at = axis < 0 ? skipPlainWord(at) : readNumber(at, points + 8 * axis);
      if (!at) return row;
    }
    while (!isLineEnd(byteAt(at))) at++;
    stop = at - text;
  }
  return most;
}

/** The next v, s or p, which tell STL's keywords apart; or a place at or past `end`. */
function tellingLetter(at: usize, end: usize): usize {
  for (; at < end; at += 16) {
    const small = v128.or(v128.load(at), i8x16.splat(i8(LOWER_CASE)));
    const others = v128.or(i8x16.eq(small, i8x16.splat(115)), i8x16.eq(small, i8x16.splat(112)));
    const mask = i8x16.bitmask(v128.or(i8x16.eq(small, i8x16.splat(118)), others));
    if (mask) return at + ctz(mask);
  }
  return at;
}

/** Reads up to `most` corners of STL's three-cornered facets, and returns how many. */
export function readPlainFacets(text: usize, length: usize, points: usize, most: i32): i32 {
  const end = text + length;
  let count = 0;
  let corners = 0;
  stop = 0;
  for (let at = tellingLetter(text, end); at < end; at = tellingLetter(at, end)) {
    const word = at;
    const letter = byteAt(word) | LOWER_CASE;
    at = skipWord(word);
    if (letter === 112 && (corners === 0 || corners === 3)) {
      count += corners;
      corners = 0;
      stop = at - text;
    } else if (letter === 118 && at === word + 6 && count + corners < most) {
      for (let axis = 0; axis < 3; axis++) {
        at = readNumber(skipBlanks(at), points + 24 * (count + corners) + 8 * axis);
        if (!at) return count;
      }
      corners++;
    } else break;
  }
  return count;
}
