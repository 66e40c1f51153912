import { useEffect, useState } from "preact/hooks";
import { pages } from "../lib/urls";
import { Form } from "../parts/controls";
import { useTitle } from "../parts/page";
import { useAction } from "../state/load";
import { useAddress } from "../state/router";
import { signIn } from "../state/session";

/** The view that was asked for. Never an address outside the dashboard. */
function destination(): string {
  if (location.pathname !== pages.signIn) return location.pathname + location.search;
  const next = new URLSearchParams(location.search).get("next");
  return next?.startsWith(pages.home) ? next : pages.home;
}

const proceed = () => location.replace(destination());

function TokenFields({
  token,
  setToken,
  busy,
}: {
  token: string;
  setToken: (text: string) => void;
  busy: boolean;
}) {
  return (
    <>
      <label class="field">
        <span>Token</span>
        <input
          type="password"
          name="token"
          autocomplete="current-password"
          required
          value={token}
          onInput={(event) => setToken(event.currentTarget.value)}
        />
      </label>
      <button type="submit" class="primary" disabled={busy}>
        Sign in
      </button>
    </>
  );
}

/** Signs in again without leaving the view. */
export function SessionEnded({ done }: { done: () => void }) {
  const [token, setToken] = useState("");
  const action = useAction();
  return (
    <Form
      class="notice caution session-ended"
      action={action}
      submit={() => signIn({ token }).then(done)}
    >
      <div role="alert">
        <strong>Your session has ended</strong>
        <p>Sign in to go on. Whatever you typed on this page is kept.</p>
      </div>
      <TokenFields token={token} setToken={setToken} busy={action.busy} />
    </Form>
  );
}

export function SignInPage() {
  useTitle("Sign in");
  const [token, setToken] = useState("");
  const action = useAction();
  const { run } = action;
  const { pathname, hash } = useAddress();
  const code = pathname === pages.signIn ? hash.slice(1) : "";
  useEffect(() => {
    if (!code) return;
    history.replaceState(null, "", location.pathname + location.search);
    run(() => signIn({ code }).then(proceed));
  }, [code, run]);
  return (
    <Form class="card sign-in" action={action} submit={() => signIn({ token }).then(proceed)}>
      <h1>Sign in</h1>
      <p class="note">
        Paste a token. The first one is in the file <code>admin.token</code> in the server’s data
        directory.
      </p>
      <TokenFields token={token} setToken={setToken} busy={action.busy} />
    </Form>
  );
}
