/** What a job ran, and every one of its statistics. */
import type { Case, Job, Statistic } from "../../api/types";
import * as format from "../../lib/format";
import { quote } from "../../lib/shell";
import { Section } from "../../parts/page";
import { type Column, Table } from "../../parts/table";
import { useCatalogue } from "../../state/context";

const SHOWN_ANCESTORS = 5;

function assignments(values: object): string {
  return Object.entries(values)
    .filter(([, value]) => value !== "")
    .map(([name, value]) => `${name}=${value}`)
    .sort()
    .join("  ");
}

function Statistics({ stats }: { stats: Record<string, number> }) {
  const columns: Column<Statistic>[] = [
    { head: "Statistic", cell: ({ name }) => <code>{name}</code> },
    { head: "Value", class: "number", cell: ({ name }) => format.number(stats[name] ?? 0) },
    { head: "Meaning", class: "wide note extra", cell: ({ description }) => description },
  ];
  return (
    <Section id="statistics" title="Every statistic">
      <Table
        rows={useCatalogue().filter(({ name }) => name in stats)}
        columns={columns}
        page={100}
      />
    </Section>
  );
}

function describeFile(file: Job["runtime"]): string {
  return file ? `${format.bytes(file.bytes)}\nSHA-256 ${file.sha256}` : "";
}

export function Details({ job, chosen }: { job: Job; chosen?: Case }) {
  const { stats } = chosen ?? job;
  const { name, bytes, sha256, expired } = job.upload;
  const facts = Object.entries({
    Case: chosen?.name,
    Benchmark: chosen?.benchmark,
    Harness: job.suite?.harness,
    Command: [job.command ?? name, ...job.args].map(quote).join(" "),
    "Standard input": describeFile(job.stdin),
    Setup: job.setup?.map(quote).join(" "),
    "Input paths": job.inputs.map(quote).join(" "),
    "Warm-up": job.warmup?.map(quote).join(" "),
    Load: job.load?.map(quote).join(" "),
    Environment: job.env.join("\n"),
    Upload: `${name}, ${format.bytes(bytes)}${expired ? ", expired" : ""}\nSHA-256 ${sha256}`,
    Runtime: describeFile(job.runtime),
    Image: describeFile(job.image),
    Commit: [job.commit, job.message].filter(Boolean).join("\n"),
    Branch: job.branch,
    "Commit time": job.commit_time && format.date(job.commit_time),
    Ancestors:
      job.ancestors.slice(0, SHOWN_ANCESTORS).map(format.shortCommit).join(" ") +
      (job.ancestors.length > SHOWN_ANCESTORS ? " …" : ""),
    "Merged into": job.merged_into,
    "Pull requests": job.pull_requests.join(" "),
    Labels: assignments(job.labels),
    Options: assignments(job.options),
    Repeat: format.plural(job.repeat, "run"),
    Limits: `${format.duration(job.timeout)}, ${format.bytes(job.memory)} of memory, ${format.bytes(job.disk)} of disk`,
    Submitted: format.date(job.created_at),
    Attempts: job.attempt > 1 ? String(job.attempt) : "",
  }).filter(([, text]) => text);
  return (
    <>
      <Section id="run" title="The run">
        <dl class="card padded properties">
          {facts.map(([label, text]) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{text}</dd>
            </div>
          ))}
        </dl>
      </Section>
      {stats && <Statistics stats={stats} />}
    </>
  );
}
