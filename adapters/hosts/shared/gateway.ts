import { readCredentialJson } from "../../../client/credential-file.ts";
import type { Credential, Input, OperationName, Output } from "../../../client/index.ts";
import { postOperation } from "../../../client/transport/http.ts";
import { SkillguardError } from "../../../core/base/errors.ts";

type GatewayCall = <Name extends OperationName>(
  operation: Name,
  input: Input<Name>,
  signal: AbortSignal,
) => Promise<Output<Name>>;

/**
 * Returns a function that calls the gateway over HTTP. The credential is read again for each call, so that a host which
 * runs for weeks follows a rotation or a new port. A request that an older gateway rejects is sent again in the form that
 * it knows.
 */
export function gatewayAt(credentialFile: string): GatewayCall {
  const post = postTo(credentialFile);
  return (operation, input, signal) =>
    post(operation, input, signal).catch(async (error) => {
      const { inFirstForm, rejectsNewerField } = await import("./first-release.ts");
      if (!rejectsNewerField(error)) throw error;
      return post(operation, inFirstForm(input), signal);
    });
}

function postTo(credentialFile: string): GatewayCall {
  return async (operation, input, signal) => {
    // The fields are not validated, which would load zod. A damaged credential fails the call, and that denies it.
    const { http_url, token, tls } = (await readCredentialJson(credentialFile)) as Credential;
    const { request } = await (http_url.startsWith("https:") ? import("node:https") : import("node:http"));
    const trust = tls && (await import("../../../client/transport/tls-options.ts")).tlsOptionsFor(tls);
    return postOperation<Output<typeof operation>>(request, `${http_url}/v1/${operation}`, token, input, {
      signal,
      ...trust,
    }).catch((error) => {
      if (error instanceof SkillguardError) throw error;
      const advice = "Check that it is running, and that this copy of the credential is current";
      throw new Error(
        `the gateway ${signal.aborted ? "did not answer in time" : `cannot be reached (${error.message}). ${advice}`}`,
      );
    });
  };
}
