/** The config that `skillguard init --empty` writes. */
export const EMPTY_CONFIG = `# yaml-language-server: $schema=schemas/skillguard.schema.json
# To add your devices, run: skillguard discover --mqtt mqtt://127.0.0.1:1883 --write
# After a change of your own, run: skillguard reload
version: 1
http: { listen: "127.0.0.1:8470" }
mesh: { listen: "127.0.0.1:4470" }

# Each principal gets a credential in creds/.
principals:
  owner: { role: owner }
  # assistant: { role: agent }
`;
