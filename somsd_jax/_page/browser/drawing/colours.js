// Colours for names and for numbers, which hold on both themes.

// Okabe and Ito's palette, then colours of Tol's. A legend picks out any one name, for eyes that confuse them.
const PALETTE =
  "#2b83c4 #e69f00 #14a37c #cc79a7 #7cc4ee #d9601a #e3d534 #7a68c9 #8f9435 #a8386d #8fd9c6 #ffaabb #96633a #b957d6".split(
    " ",
  );

/** The same in both themes, so that a colour has one meaning. */
export const RAMPS = {
  rising: ["#503f96", "#33709f", "#21a08a", "#7ad151", "#f4d91f"],
  diverging: ["#2569b8", "#7db4dc", "#e4dcc0", "#f09a62", "#c4253a"],
};

/**
 * Beyond the palette, each hue is a golden angle on from the last.
 * @param {number} number
 */
export function nameColour(number) {
  return (
    PALETTE[number] ?? `hsl(${(number * 137.508).toFixed(1)}, ${[62, 45][number % 2]}%, ${[42, 58, 74][number % 3]}%)`
  );
}

/**
 * @param {string[]} ramp
 * @param {number} share from 0 to 1
 */
export function rampColour(ramp, share) {
  const place = share * (ramp.length - 1);
  const low = Math.min(Math.floor(place), ramp.length - 2);
  const channels = [1, 3, 5].map((start) => {
    const [from, to] = [ramp[low], ramp[low + 1]].map((colour) => Number.parseInt(colour.slice(start, start + 2), 16));
    return Math.round(from + (place - low) * (to - from));
  });
  return `rgb(${channels})`;
}
