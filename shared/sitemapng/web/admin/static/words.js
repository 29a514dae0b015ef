// Numbers and names, for people.

const SPELLINGS = {
  api: "API",
  dir: "folder",
  env: "variable",
  id: "ID",
  indexnow: "IndexNow",
  sef: "SEF",
  url: "URL",
  urls: "URLs",
};

export const number = (count) => count.toLocaleString("en");

export const plural = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const labelOf = (option) =>
  capital(
    option
      .split("_")
      .map((word) => SPELLINGS[word] ?? word)
      .join(" "),
  );

export const moment = (iso) =>
  new Date(iso).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

export function age(iso) {
  const minutes = Math.floor((Date.now() - new Date(iso)) / 60_000);
  if (minutes < 1) return "less than a minute";
  if (minutes < 120) return plural(minutes, "minute");
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? plural(hours, "hour") : plural(Math.floor(hours / 24), "day");
}

export function duration(seconds) {
  const whole = Math.floor(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

// A URL as a browser's address bar shows it.
export function readable(url) {
  try {
    return decodeURI(url.replaceAll("%25", "%2525"));
  } catch {
    return url;
  }
}
