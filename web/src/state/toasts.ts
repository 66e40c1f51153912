/** Messages at the foot of the window, for what has no room or no page of its own. */
import { Store } from "./store";

export interface Toast {
  /** What failed or happened. */
  title: string;
  error?: Error;
  link?: { label: string; href: string };
}

export const toast = new Store<Toast | null>(null);
