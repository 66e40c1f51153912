/** Commits and source lines, as links into the project's repository if it has an address. */
import { type ComponentChildren, createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { Frame, Profile, Reply } from "../api/types";
import * as format from "../lib/format";
import { commitLink, type Repository, sourceLink } from "../lib/repository";
import { projectApi } from "../lib/urls";
import { useLoad } from "../state/load";
import { Commit } from "./text";

interface Source {
  repository?: Repository;
  commit?: string | null;
  /** The modules that the project built. */
  own: string[];
}

const SourceContext = createContext<Source>({ own: [] });

interface SourceProps {
  project: string;
  /** The one whose lines are shown. */
  commit: string | null;
  children: ComponentChildren;
}

export function SourceOf({ project, commit, children }: SourceProps) {
  const repository = useLoad<Reply<"getProject">>(commit && projectApi(project)).value;
  const source = useMemo(() => ({ repository, commit, own: ["main"] }), [repository, commit]);
  return <SourceContext.Provider value={source}>{children}</SourceContext.Provider>;
}

/** Within it, the lines of the build's own libraries are links too. */
export function ModulesOf(props: { modules?: Profile["modules"]; children: ComponentChildren }) {
  const outer = useContext(SourceContext);
  const { modules } = props;
  const source = useMemo(
    () => ({
      ...outer,
      own: ["main", ...(modules ?? []).filter(({ system }) => !system).map(({ name }) => name)],
    }),
    [outer, modules],
  );
  return <SourceContext.Provider value={source}>{props.children}</SourceContext.Provider>;
}

export function LinkedCommit(props: { commit: string | null; message?: string | null }) {
  const href = commitLink(useContext(SourceContext).repository, props.commit);
  if (!href) return <Commit {...props} />;
  return (
    <>
      <a class="source" href={href} rel="noreferrer">
        <Commit commit={props.commit} />
      </a>
      {format.firstLine(props.message ?? null)}
    </>
  );
}

/** "parse.c:12". Nothing if the file is unknown. */
export function SourceLine(place: Partial<Pick<Frame, "module" | "file" | "line">>) {
  const { repository, commit, own } = useContext(SourceContext);
  const href = own.includes(place.module ?? "") ? sourceLink(repository, commit, place) : undefined;
  const title = place.file ?? undefined;
  if (!place.file) return null;
  return href ? (
    <a class="source" href={href} rel="noreferrer" title={title}>
      {format.place(place)}
    </a>
  ) : (
    <span title={title}>{format.place(place)}</span>
  );
}

/** The first few different lines of `places`. */
export function SourceLines({
  places,
  most = 2,
}: {
  places: Parameters<typeof SourceLine>[0][];
  most?: number;
}) {
  const distinct = [
    ...new Map(
      places.filter(({ file }) => file).map((each) => [format.place(each), each]),
    ).values(),
  ];
  return (
    <>
      {distinct.slice(0, most).map((place, index) => (
        <>
          {index > 0 && ", "}
          <SourceLine {...place} />
        </>
      ))}
      {distinct.length > most && ` and ${distinct.length - most} more`}
    </>
  );
}
