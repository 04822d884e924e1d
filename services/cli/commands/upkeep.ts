import type { Command } from "commander";
import { homeAt } from "../../home/layout.ts";
import { answering, command } from "../command.ts";

export function upkeepCommands(program: Command): void {
  command(program, "doctor", "check the machine and the config, and say how to mend what is amiss", "doctor").action(
    answering(async ({ home }) => (await import("../actions/doctor.ts")).doctor(homeAt(home))),
  );

  command(
    program,
    "backup <file>",
    "write the home to one file; the gateway may be running",
    "backup /mnt/usb/home.backup",
    "backup /mnt/usb/home.move --move",
  )
    .option(
      "--move",
      "move to a new machine: keep the leases and credentials, and retire this home; stop the gateway first",
    )
    .action(
      answering<{ move?: boolean }, [string]>(async ({ home, move = false }, file) =>
        (await import("../actions/backup.ts")).backup(homeAt(home), file, move),
      ),
    );

  command(
    program,
    "restore <file>",
    "make a home from a backup; it starts frozen, with no leases, unless it ends a planned move",
    "restore /mnt/usb/home.backup",
  )
    .option("--force", "set aside the home that is there")
    .action(
      answering<{ force?: boolean }, [string]>(async ({ home, force = false }, file) =>
        (await import("../actions/backup.ts")).restore(homeAt(home), file, force),
      ),
    );

  command(
    program.command("mesh").description("run on an outside NATS server or cluster"),
    "accounts",
    "print the accounts that its servers must include",
    "mesh accounts --out accounts.conf",
  )
    .option("--out <file>", "write them to this file")
    .action(
      answering<{ out?: string }>(async ({ home, out }) =>
        (await import("../actions/mesh-accounts.ts")).accounts(homeAt(home), out),
      ),
    );
}
