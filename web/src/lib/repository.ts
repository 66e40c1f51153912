/** Links into a project's repository. Each is undefined where there is nothing to link to. */
import type { Frame, Project } from "../api/types";

export type Repository = Pick<Project, "repository" | "source_root">;

/** Most hosts take the addresses that GitHub has. */
function hostStyle(address: string): { commit: string; file: string; line: string } {
  return address.split("/")[2] === "bitbucket.org"
    ? { commit: "commits", file: "src", line: "lines-" }
    : { commit: "commit", file: "blob", line: "L" };
}

export function commitLink(project: Repository | undefined, commit: string | null | undefined) {
  const address = project?.repository;
  if (!address || !commit) return undefined;
  return `${address}/${hostStyle(address).commit}/${encodeURIComponent(commit)}`;
}

/** The folders of a path and its file, with "." and ".." resolved as far as they can be. */
function partsOf(path: string): string[] {
  const parts: string[] = [];
  for (const part of path.split("/")) {
    if (part === ".." && parts.length && parts.at(-1) !== "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts;
}

/** How many of an absolute path's first folders lead to the checkout, or -1 if it is elsewhere. */
function checkoutDepth({ repository = "", source_root }: Repository, parts: string[]): number {
  if (source_root) {
    const root = partsOf(source_root);
    return root.every((part, index) => part === parts[index]) ? root.length : -1;
  }
  if (parts[0] === "usr" && parts[1] !== "src") return -1;
  const name = repository.slice(repository.lastIndexOf("/") + 1);
  const found = parts.slice(0, -1).indexOf(name);
  if (found < 0) return -1;
  // GitHub Actions checks out into work/NAME/NAME, and GitLab into builds/GROUP/NAME.
  const twice = ["work", "_work", "__w", "builds"].includes(parts[found - 1] ?? "");
  return found + (twice && parts[found + 1] === name ? 2 : 1);
}

/** Give it only the project's own code: a system library's paths may be relative too. */
export function sourceLink(
  project: Repository | undefined,
  commit: string | null | undefined,
  { file, line }: Partial<Pick<Frame, "file" | "line">>,
) {
  const address = project?.repository;
  if (!address || !commit || !file) return undefined;
  const parts = partsOf(file);
  const depth = file.startsWith("/") ? checkoutDepth(project, parts) : 0;
  if (depth < 0 || parts[0] === "..") return undefined;
  const style = hostStyle(address);
  const path = [commit, ...parts.slice(depth)].map(encodeURIComponent).join("/");
  return `${address}/${style.file}/${path}${line ? `#${style.line}${line}` : ""}`;
}
