// Values as people read them.

/** Escapes what would be invisible or misleading. A lone surrogate stands for a byte that is not UTF-8. */
export function shown(text) {
  return String(text).replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, (character) => {
    const code = character.codePointAt(0);
    const isByte = code < 0x80 || (code >= 0xdc80 && code <= 0xdcff);
    return isByte ? `\\x${(code & 0xff).toString(16).padStart(2, "0")}` : `\\u${code.toString(16).padStart(4, "0")}`;
  });
}

export const baseName = (path) => shown(path.split("/").findLast(Boolean) ?? path);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const spoken = (name) => shown(name.charAt(0).toUpperCase() + name.slice(1).replaceAll(/[-_]/g, " "));

export function fileSize(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["bytes", "kB", "MB", "GB"][power]}`;
}

/** Like 4:07, 1:04:07 or, with tenths, 4:07.3. */
export function timeCode(seconds, withTenths = false) {
  const tenths = Math.floor(seconds * 10 + 1e-6);
  const [hours, minutes, whole] = [tenths / 36000, (tenths / 600) % 60, (tenths / 10) % 60].map(Math.floor);
  const padded = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole)}${withTenths ? `.${tenths % 10}` : ""}`;
}
