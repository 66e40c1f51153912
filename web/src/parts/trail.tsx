/** The links above a page's title, from the project down to the benchmark or the case. */
import { pages, type Query } from "../lib/urls";

interface TrailProps {
  project: string;
  of: { benchmark: string; branch: string | null; suite: string | null; case: string | null };
  /** What else the link to the trend chooses. */
  trend: Query;
}

export function Trail({ project, of, trend }: TrailProps) {
  const { benchmark, branch, suite } = of;
  return (
    <>
      <a href={pages.project(project)}>{project}</a>
      {suite && <a href={pages.suite({ project, suite, branch })}>{suite}</a>}
      {(of.case || !suite) && (
        <a href={pages.trend({ project, benchmark, branch, ...trend })}>{of.case ?? benchmark}</a>
      )}
    </>
  );
}
