import { acceptInvitation } from "../../tools/join.ts";
import { type Answer, warn } from "../output.ts";

export async function join(link: string, out: string | undefined): Promise<Answer> {
  const { id, file, replaced, brokerError } = await acceptInvitation(link, out);
  if (brokerError !== undefined)
    warn(`Only HTTP works so far: ${brokerError}. See mesh.listen on the gateway, and skillguard doctor there.`);
  return {
    json: { id, file },
    lines: [
      `Joined as ${id}, and ${replaced ? "replaced" : "wrote"} ${file}.`,
      `Try: skillguard status --credential ${file}`,
    ],
  };
}
