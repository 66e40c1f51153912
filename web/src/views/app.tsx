/** The frame around every view, and which view an address shows. */
import { useEffect, useErrorBoundary, useMemo } from "preact/hooks";
import { send } from "../api/client";
import type { Caller, Reply } from "../api/types";
import { pages } from "../lib/urls";
import { ActionButton } from "../parts/controls";
import { useTitle } from "../parts/page";
import { Empty, Loaded, SignInLink, Toast } from "../parts/status";
import { CallerContext, CatalogueContext, SignedInContext } from "../state/context";
import { useLoad } from "../state/load";
import { useAddress } from "../state/router";
import { useSession } from "../state/session";
import { setTheme, useTheme } from "../state/theme";
import { BranchesPage } from "./commit/branches";
import { CommitPage } from "./commit/page";
import { ComparePage } from "./compare/page";
import { FunctionPage } from "./function/page";
import { HomePage } from "./home/page";
import { SuitePage } from "./home/suites";
import { JobPage } from "./job/page";
import { JudgementPage } from "./judgement/page";
import { QueuePage } from "./queue/page";
import { UploadToast } from "./queue/upload";
import { SettingsPage } from "./settings/page";
import { SessionEnded, SignInPage } from "./sign-in";
import { TrendPage } from "./trend/page";

const SECTIONS = [
  {
    label: "Projects",
    href: pages.home,
    pattern: /^\/ui\/(suite|branches|commit|trend|compare|judgement|$)/,
  },
  { label: "Jobs", href: pages.queue(), pattern: /^\/ui\/(jobs|function)/ },
  { label: "Settings", href: pages.settings(), pattern: /^\/ui\/settings/ },
];

function NotFound() {
  useTitle("No such page");
  return (
    <Empty title="There is no such page">
      <a href={pages.home}>Go to the projects</a>
    </Empty>
  );
}

function View({ path }: { path: string }) {
  const [error] = useErrorBoundary((cause) => console.error(cause));
  if (error) return <Empty title="This page could not be drawn">{String(error)}</Empty>;
  const job = path.match(/^\/ui\/jobs\/(\d+)$/)?.[1];
  if (job) return <JobPage id={Number(job)} />;
  const views: Record<string, typeof NotFound> = {
    "/ui": HomePage,
    "/ui/suite": SuitePage,
    "/ui/branches": BranchesPage,
    "/ui/commit": CommitPage,
    "/ui/trend": TrendPage,
    "/ui/compare": ComparePage,
    "/ui/judgement": JudgementPage,
    "/ui/function": FunctionPage,
    "/ui/jobs": QueuePage,
    "/ui/settings": SettingsPage,
  };
  const Page = views[path] ?? NotFound;
  return <Page />;
}

function Views() {
  const path = useAddress().pathname.replace(/\/$/, "");
  const catalogue = useLoad<Reply<"listStatistics">>("/stats");
  return (
    <Loaded load={catalogue} what="the dashboard">
      {({ stats }) => (
        <CatalogueContext.Provider value={stats}>
          <View key={path} path={path} />
        </CatalogueContext.Provider>
      )}
    </Loaded>
  );
}

function ThemeButton() {
  const other = useTheme() === "dark" ? "light" : "dark";
  const label = `Use the ${other} theme`;
  return (
    <button
      type="button"
      class="plain theme"
      aria-label={label}
      title={label}
      onClick={() => setTheme(other)}
    />
  );
}

function TopBar({ caller, open }: { caller: Caller | null; open: boolean }) {
  const { pathname } = useAddress();
  const signOut = () =>
    send<"signOut">("DELETE", "/session").then(() => location.assign(pages.home));
  return (
    <header class="top-bar">
      <a class="brand" href={pages.home} aria-label="Fetchline">
        <img src="/ui/assets/icon.svg" alt="" />
        <span>Fetchline</span>
      </a>
      <nav aria-label="Sections">
        {open &&
          SECTIONS.map(({ label, href, pattern }) => (
            <a key={label} href={href} aria-current={pattern.test(pathname) ? "page" : undefined}>
              {label}
            </a>
          ))}
      </nav>
      {caller && (
        <span
          class="note extra"
          title={`${caller.scope} scope on ${caller.project ?? "every project"}`}
        >
          {caller.name}
        </span>
      )}
      {caller && <ActionButton label="Sign out" work={signOut} />}
      {open && !caller && <SignInLink class="button" />}
      <ThemeButton />
    </header>
  );
}

function focusSearch(event: KeyboardEvent): void {
  const search = document.querySelector<HTMLElement>("input[type=search]");
  if (event.key !== "/" || !search || document.activeElement?.matches("input, select, textarea"))
    return;
  event.preventDefault();
  search.focus();
}

export function App() {
  const session = useSession();
  const { caller } = session;
  const signingIn = useAddress().pathname === pages.signIn;
  const open = Boolean(caller || session.former || session.value?.public) && !signingIn;
  // One element, so that reading the session again does not redraw the view.
  const views = useMemo(() => <Views />, []);
  useEffect(() => addEventListener("keydown", focusSearch), []);
  return (
    <CallerContext.Provider value={caller ?? session.former}>
      <SignedInContext.Provider value={Boolean(caller)}>
        <TopBar caller={caller} open={open} />
        <main>
          {open && session.former && <SessionEnded done={session.reload} />}
          <Loaded
            load={session.value ? { ...session, error: undefined } : session}
            what="the dashboard"
          >
            {() => (open ? views : <SignInPage />)}
          </Loaded>
        </main>
        <div class="toasts">
          <UploadToast />
          <Toast />
        </div>
      </SignedInContext.Provider>
    </CallerContext.Provider>
  );
}
