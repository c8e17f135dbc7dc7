// From a colouring's values to the units' colours, and its legend.

const IDLE = "#eceef1";
const RARER = "#555555";
// Okabe and Ito's palette, then colours of Tol's. The legend picks out any one name, for eyes that confuse them.
const PALETTE = [
  "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#332288",
  "#999933", "#882255", "#99ddcc", "#ffaabb", "#663300", "#aa4499", "#bbcc33", "#225555",
];
// From light to dark, so that it reads without colour too.
const RAMP = [[253, 243, 196], [161, 218, 180], [65, 182, 196], [44, 127, 184], [37, 52, 148]];

const collator = new Intl.Collator("en", { numeric: true });
const swatch = (background, kind = "") => html("span", { class: `swatch ${kind}`, style: `background: ${background}` });

function rampColour(share) {
  const place = share * (RAMP.length - 1);
  const low = Math.min(Math.floor(place), RAMP.length - 2);
  return `rgb(${RAMP[low].map((value, i) => Math.round(value + (place - low) * (RAMP[low + 1][i] - value)))})`;
}

function numberScale({ values, log }) {
  const known = values.filter((value) => value !== null).sort((a, b) => a - b);
  const [low, high, stretch] = [known[0], known.at(-1), log ? Math.log : Number];
  const span = stretch(high) - stretch(low) || 1;
  const ramp = swatch(`linear-gradient(to right, ${RAMP.map((stop) => `rgb(${stop})`)})`, "ramp");
  return {
    colour: (value) => rampColour((stretch(value) - stretch(low)) / span),
    keys: known.length ? [html("span", {}, formatted(low), ramp, formatted(high), log ? " (logarithmic)" : "")] : [],
  };
}

function nameScale({ values, names }, onPick) {
  const sizes = new Map();
  for (const value of values) if (value !== null) sizes.set(value, (sizes.get(value) ?? 0) + 1);
  const present = [...sizes.keys()].sort((a, b) => collator.compare(names[a], names[b]));
  const commonest = [...present].sort((a, b) => sizes.get(b) - sizes.get(a)).slice(0, PALETTE.length);
  // While there are colours enough, a name keeps its own on every level.
  const coloured = names.length <= PALETTE.length ? [...names.keys()] : commonest;
  const colour = (value) => PALETTE[coloured.indexOf(value)] ?? RARER;
  const keys = present.filter((value) => commonest.includes(value)).map((value) => {
    const onclick = ({ currentTarget: key }) => {
      const picked = key.ariaPressed !== "true";
      for (const other of keys) other.ariaPressed = picked && other === key;
      onPick(picked ? value : null);
    };
    return html("button", { "aria-pressed": false, onclick }, swatch(colour(value)), names[value]);
  });
  const rarer = present.length - commonest.length;
  return { colour, keys: rarer ? [...keys, html("span", {}, swatch(RARER), `${formatted(rarer)} rarer`)] : keys };
}

/** Colour the map's cells, and draw the legend. */
function paint(map, colouring) {
  const fill = (only) =>
    map.fill(colouring.values.map((value) => (value === null || (only ?? value) !== value ? IDLE : scale.colour(value))));
  const scale = colouring.names ? nameScale(colouring, fill) : numberScale(colouring);
  const idle = colouring.values.includes(null) ? [html("span", {}, swatch(IDLE), "none")] : [];
  byId("legend").replaceChildren(...scale.keys, ...idle);
  fill(null);
}
