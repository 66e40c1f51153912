import type { ComponentChildren } from "preact";
import type { Profile } from "../../api/types";
import { ModulesOf } from "../../parts/source";
import { Loaded } from "../../parts/status";
import { NamesOf } from "../../parts/text";
import type { Load } from "../../state/load";

interface ProfileProps {
  load: Load<Profile>;
  children: (profile: Profile) => ComponentChildren;
}

/** Shows a profile once it is in. Its names are kept apart, and its source lines linked. */
export function ProfileOf({ load, children }: ProfileProps) {
  return (
    <Loaded load={load} what="the profile">
      {(profile) => (
        <NamesOf functions={profile.functions}>
          <ModulesOf modules={profile.modules}>{children(profile)}</ModulesOf>
        </NamesOf>
      )}
    </Loaded>
  );
}
