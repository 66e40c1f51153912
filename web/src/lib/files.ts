/** What a file that is to be uploaded holds, by its contents. */

export type FileKind = "binary" | "bundle" | "image";

/** As many of a file's first bytes as `kindOf` looks at. */
export const HEAD_BYTES = 4096;

const ARCHIVES: [offset: number, signature: string][] = [
  [0, "\x1f\x8b"],
  [0, "\xfd7zXZ"],
  [0, "\x28\xb5\x2f\xfd"],
  [0, "PK\x03\x04"],
  [257, "ustar"],
];
/** What the tar of a container image starts with. */
const IMAGE = /^(\.\/)?(blobs\/|oci-layout\0|index\.json\0)/;
/** The oldest form of tar has no signature. */
const TAR_NAME = /\.tar$/i;

/** What is no archive is sent as a program, and the service says what else it is. */
export function kindOf(head: Uint8Array, name: string): FileKind {
  const text = String.fromCharCode(...head);
  if (text.startsWith("\x7fELF")) return "binary";
  if (IMAGE.test(text)) return "image";
  const known = ARCHIVES.some(([offset, signature]) => text.startsWith(signature, offset));
  return known || TAR_NAME.test(name) ? "bundle" : "binary";
}
