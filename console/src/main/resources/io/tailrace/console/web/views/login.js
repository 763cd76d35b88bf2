import { session } from "../api.js";
import { html, nothing } from "../libraries.js";
import { notice } from "../parts.js";

/** @param {() => void} afterwards */
export function drawLogin(afterwards) {
  const submit = (/** @type {SubmitEvent & {target: HTMLFormElement}} */ event) => {
    event.preventDefault();
    const text = String(new FormData(event.target).get("token")).trim();
    const link = text.split("#")[1];
    session.open(new URLSearchParams(link).get("token") ?? text);
    afterwards();
  };
  return html`<main class="login">
    <form class="card" @submit=${submit}>
      <h1 class="brand"><img src="/assets/icon.svg" alt="">Tailrace</h1>
      ${session.wasRefused ? notice("bad", "That token is not this console's", "It may have started again with a new one.") : nothing}
      <label>Login token <input name="token" type="password" required autofocus autocomplete="off"></label>
      <button type="submit" class="primary">Log in</button>
      <p class="faint">
        <code>tailrace console</code> prints a link with the token. A server or a sandbox keeps it in
        <code>console/token</code> in its directory.
      </p>
    </form>
  </main>`;
}
