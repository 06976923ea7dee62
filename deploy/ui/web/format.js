// Numbers and times for people.

function threeDigits(value) {
  return value.toFixed(value >= 100 ? 0 : 1).replace(/\.0$/, '');
}

export function count(value) {
  return value.toLocaleString('en-US');
}

/** "207K", where room is short. */
export function roughCount(value) {
  return value < 10000 ? count(value) : value.toLocaleString('en-US', {notation: 'compact'});
}

export function plural(value, noun, format = count) {
  return `${format(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function bytes(value) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, value)) / 10));
  return `${threeDigits(value / 1024 ** power)} ${units[power]}`;
}

export function seconds(value) {
  if (value === 0) return '0 s';
  if (value < 0.001) return `${Math.round(value * 1e6)} µs`;
  if (value < 1) return `${threeDigits(value * 1e3)} ms`;
  if (value < 120) return `${threeDigits(value)} s`;
  return value < 7200 ? `${threeDigits(value / 60)} min` : `${threeDigits(value / 3600)} h`;
}

export function micros(value) {
  return seconds(value / 1e6);
}

/** The format of the API's field of this name. */
export function formatOf(key) {
  return key.endsWith('seconds') ? seconds : /bytes$|memory$/.test(key) ? bytes : count;
}

/** "2027-01-31 23:59:59", in the browser's time zone. */
export function dateTime(text) {
  return new Date(text).toLocaleString('sv-SE');
}

export function clock(text) {
  return new Date(text).toLocaleTimeString('en-GB', {
    hour: '2-digit',
    minute: '2-digit',
    second: '2-digit',
    fractionalSecondDigits: 3,
  });
}

export function shortened(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}
