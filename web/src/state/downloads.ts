/** Links with `download` are fetched here, since a browser says nothing when one is refused. */
import { getFile } from "../api/client";
import { toast } from "./toasts";

/** Long enough for the browser to begin saving. */
const KEPT_MILLISECONDS = 60_000;

async function download(url: string, chosenName: string): Promise<void> {
  const waiting = { title: "Preparing the download…" };
  toast.set(waiting);
  const { contents, name } = await getFile(url);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(contents);
  link.download = chosenName || name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEPT_MILLISECONDS);
  if (toast.value === waiting) toast.set(null);
}

export function startDownloads(): void {
  addEventListener("click", (event) => {
    const link = (event.target as Element).closest<HTMLAnchorElement>("a[download][href^='/']");
    if (!link) return;
    event.preventDefault();
    download(link.href, link.download).catch((error) =>
      toast.set({ title: "Could not download", error }),
    );
  });
}
