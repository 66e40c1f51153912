/** One job or one of its cases: live while it runs, then its profile, or why it has none. */
import type { ComponentChildren } from "preact";
import { readCases } from "../../api/cases";
import type { Case, Job, Profile, Reply } from "../../api/types";
import { pages, withQuery } from "../../lib/urls";
import { ActionButton } from "../../parts/controls";
import { Figures } from "../../parts/figures";
import { Tabs } from "../../parts/page";
import { SourceOf } from "../../parts/source";
import { Loaded } from "../../parts/status";
import { Sentence } from "../../parts/text";
import { useMay } from "../../state/context";
import { useJob } from "../../state/job";
import { useLoad } from "../../state/load";
import { inCase, useChoice, useParameter } from "../../state/router";
import { AdviceTab } from "./advice";
import { CasesTab } from "./cases";
import { Details } from "./details";
import { EvictionsTab } from "./evictions";
import { FlameTab } from "./flame";
import { FunctionsTab } from "./functions";
import { JobHead } from "./head";
import { Unfinished, Unmeasured } from "./live";
import { Log } from "./log";
import { Overview } from "./overview";
import { ProfileOf } from "./profile";
import { rerun } from "./rerun";
import { ThreadsTab } from "./threads";

const TABS = {
  cases: "Cases",
  overview: "Overview",
  functions: "Functions",
  flame: "Flame graph",
  evictions: "Evictions",
  advice: "Advice",
  threads: "Threads and regions",
  log: "Log",
  details: "Details",
};
type Tab = keyof typeof TABS;
const WITHOUT_PROFILE: Tab[] = ["cases", "advice", "log", "details"];
/** The overview then says that the profile has expired. */
const AFTER_EXPIRY: Tab[] = ["cases", "overview", "details"];

interface ShownProps {
  job: Job;
  chosen?: Case;
}

function Notices({ job, chosen }: ShownProps) {
  const { spread } = chosen ?? job;
  const mayRun = useMay("submit", job.project) && !job.upload.expired;
  return (
    <>
      {job.hint && (
        <div id="hint" class="notice caution">
          <p>
            <Sentence text={job.hint} />
          </p>
          {mayRun && (
            <ActionButton label="Rerun as a suite" work={() => rerun(job, { harness: "auto" })} />
          )}
        </div>
      )}
      {job.options.what_if !== "none" && (
        <p class="notice busy">
          These figures are a prediction: the program ran as if its code had moved.
        </p>
      )}
      {spread?.unstable && (
        <p class="notice quiet">
          The {spread.runs} runs did not agree. These are the figures of the median one.
        </p>
      )}
    </>
  );
}

function Warnings({ profile: { warnings } }: { profile: Profile }) {
  if (!warnings?.length) return null;
  return (
    <div id="warnings" class="notice caution">
      {warnings.map((text) => (
        <p key={text}>
          <strong>Warning:</strong> <Sentence text={text} />
        </p>
      ))}
    </div>
  );
}

function Succeeded({ job, chosen }: ShownProps) {
  const isSum = Boolean(job.suite && !chosen);
  const kept = job.detail_expired_at ? AFTER_EXPIRY : (Object.keys(TABS) as Tab[]);
  const names = kept.filter((name) => (name === "cases" ? isSum : !(name === "threads" && chosen)));
  const tab = useChoice("tab", names);
  // A suite's profile holds every case, so it is read only for a tab that shows it.
  const profile = useLoad<Reply<"getProfile">>(
    isSum && WITHOUT_PROFILE.includes(tab) ? null : withQuery(`/jobs/${job.id}/profile`, inCase()),
  );
  const withProfile = (view: (value: Profile) => ComponentChildren) => (
    <ProfileOf key={tab} load={profile}>
      {view}
    </ProfileOf>
  );
  const views: Record<Tab, ComponentChildren> = {
    cases: <CasesTab job={job} />,
    overview: withProfile((value) => (
      <>
        <Warnings profile={value} />
        <Overview job={job} profile={value} />
      </>
    )),
    functions: withProfile((value) => <FunctionsTab job={job} profile={value} />),
    flame: withProfile((value) => <FlameTab job={job} profile={value} />),
    evictions: withProfile((value) => <EvictionsTab job={job} profile={value} />),
    advice: <AdviceTab job={job} />,
    threads: withProfile((value) => <ThreadsTab profile={value} options={job.options} />),
    log: <Log job={job} />,
    details: <Details job={job} chosen={chosen} />,
  };
  const figures = <Figures stats={(chosen ?? job).stats ?? {}} />;
  return (
    <>
      <Notices job={job} chosen={chosen} />
      {!isSum && figures}
      <Tabs
        tabs={names.map((name) => ({
          label: TABS[name],
          href: pages.job(job.id, inCase({ tab: name === names[0] ? null : name })),
          current: name === tab,
        }))}
      />
      {isSum && tab !== "cases" && tab !== "log" && (
        <p id="sum" class="note">
          This is the sum of all cases. <a href={pages.job(job.id)}>Choose a case</a> to see its
          own.
        </p>
      )}
      {isSum && tab === "overview" && figures}
      {views[tab]}
    </>
  );
}

function OneCase({ job }: { job: Job }) {
  const load = useLoad(withQuery(`/jobs/${job.id}/cases`, inCase()), { read: readCases });
  const chosen = load.value?.[0];
  return (
    <>
      {(load.value || load.error) && <JobHead job={job} chosen={chosen} />}
      <Loaded load={load} what="the case">
        {() =>
          chosen && chosen.state !== "succeeded" ? (
            <Unmeasured job={job} chosen={chosen} />
          ) : (
            <Succeeded job={job} chosen={chosen} />
          )
        }
      </Loaded>
      {load.error && <a href={pages.job(job.id)}>Show the whole job</a>}
    </>
  );
}

export function JobPage({ id }: { id: number }) {
  const { job, progress } = useJob(id);
  const name = useParameter("case");
  return (
    <Loaded load={job} what="the job">
      {(value) => (
        <SourceOf project={value.project} commit={value.commit}>
          {name && value.state === "succeeded" ? (
            <OneCase job={value} />
          ) : (
            <>
              <JobHead job={value} />
              {value.state === "succeeded" ? (
                <Succeeded job={value} />
              ) : (
                <Unfinished job={value} progress={progress} />
              )}
            </>
          )}
        </SourceOf>
      )}
    </Loaded>
  );
}
