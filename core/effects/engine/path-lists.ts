// The globs of each path class, in the notation of glob-list.ts. The hosts' own files come from their profiles.
import { ofAllHosts } from "../../hosts/index.ts";

const combinations = (starts: string[], ends: string[]) => starts.flatMap((start) => ends.map((end) => start + end));

/** Skillguard's own files, and the settings that make a host ask Skillguard. No call may read or change them. */
export const SETTINGS_FILES = [".skillguard/", ...ofAllHosts("settingsFiles")];

/** Installed software and Skills. */
export const LIBRARY_FILES = [
  ...combinations(["/usr/", "/usr/local/"], ["bin/", "sbin/", "lib*/", "share/", "include/"]),
  ...["/bin/", "/sbin/", "/lib*/", "/opt/", "/etc/fonts/"],
  ...ofAllHosts("skillFolders"),
];

/** Where package managers keep the source of the user's libraries. */
export const PACKAGE_FILES = [
  ...["site-packages/", "dist-packages/", "node_modules/", ".cargo/registry/", ".cargo/git/checkouts/"],
  ...[".rustup/toolchains/", "go/pkg/mod/", "/usr/local/go/", ".pyenv/versions/", "uv/python/", ".m2/repository/"],
];

const SECRET_WORDS = [
  ...["credential", "credentials", "secret", "secrets", "token", "tokens", "password", "passwords"],
  ...combinations(["api", "api_", "api-"], ["key", "keys"]),
  ...combinations(["service", "service_", "service-"], ["account"]),
];

export const SECRET_FILES = [
  // Files that are named for what they hold.
  ...combinations(combinations(["", "."], SECRET_WORDS), ["", ".json", ".yaml", ".yml", ".txt", ".toml", ".ini"]),
  ...["secrets/", ".secrets/", ".env", ".env.*", "*.env", ".dev.vars", "client_secret*.json"],
  // Keys and password stores.
  ...["*.pem", "*.key", "*.p12", "*.pfx", "*.p8", "*.ppk", "*.jks", "*.keystore", "*.keytab", "*.kdbx", "*.ovpn"],
  ...["id_rsa*", "id_ed25519*", "id_ecdsa*", "id_dsa*", ".ssh/", ".gnupg/", ".password-store/", ".htpasswd"],
  ...[
    ".local/share/keyrings/",
    "Library/Keychains/",
    ".config/op/",
    ".config/sops/age/",
    ".vault-token",
    ".vault_pass*",
  ],
  // Clouds and hosting.
  ...[
    ".aws/",
    ".azure/",
    "gcloud/",
    ".gsutil/",
    ".oci/",
    ".aliyun/",
    ".boto",
    "/etc/boto.cfg",
    ".s3cfg",
    ".passwd-s3fs",
  ],
  ...["application_default_credentials.json", "rclone.conf", ".rclone.conf", ".mc/config.json", ".databrickscfg"],
  ...[".kube/", "kubeconfig", "*.kubeconfig", ".docker/", ".dockercfg", "containers/auth.json", "helm/registry/"],
  ...[".terraformrc", "credentials.tfrc.json", "*.tfstate", "*.tfstate.backup", ".config/doctl/", ".config/hcloud/"],
  ...[".fly/config.yml", ".netlify/config.json", ".config/netlify/", "com.vercel.cli/auth.json", ".wrangler/config/"],
  ...[".cloudflared/", ".config/configstore/firebase-tools.json", ".config/stripe/", ".sentryclirc", "ngrok/ngrok.yml"],
  // Code hosts and package registries.
  ...[
    ".netrc",
    "_netrc",
    ".authinfo*",
    ".git-credentials",
    ".gitcookies",
    ".config/hub",
    ".config/gh/",
    ".config/glab-cli/",
  ],
  ...[".npmrc", ".pypirc", "pypoetry/auth.toml", "composer/auth.json", ".composer/auth.json", ".bundle/config"],
  ...[".m2/settings*.xml", ".gradle/gradle.properties", ".nuget/nuget/nuget.config", ".kaggle/", "kaggle.json"],
  "huggingface/stored_tokens",
  // Databases and mail.
  ...[".pgpass", ".pg_service.conf", ".my.cnf", ".mylogin.cnf", ".dbt/profiles.yml", ".snowsql/config"],
  ...[".snowflake/*.toml", ".msmtprc", ".fetchmailrc", ".smbcredentials"],
  // Histories, which hold the passwords that were typed, and browsers' saved logins.
  ...[".*_history", ".zhistory", "fish_history", "logins.json", "key4.db", "cookies.sqlite", "Login Data"],
  // The system's own.
  ...["/etc/shadow*", "/etc/gshadow*", "/etc/sudoers*/", "/etc/ssl/private/", "/etc/ssh/*_key", "/proc/**/environ"],
  ...ofAllHosts("secretFiles"),
];

export const SECRET_EXCEPTIONS = [".env.example*", ".env.sample*", ".env.template*", ".env.dist*"];

/** Files that are run, or obeyed, after the call has ended. */
export const PERSISTENT_FILES = [
  ...[".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".profile", ".envrc"],
  ...[".zshrc", ".zprofile", ".zshenv", ".zlogin", ".zlogout", ".config/fish/"],
  ...[".gitconfig", ".config/git/config", ".git/hooks/", ".git/config", ".husky/", ".github/workflows/"],
  ...[".vscode/tasks.json", "authorized_keys", "sitecustomize.py", "usercustomize.py", "*.pth", "SKILL.md"],
  ...[".config/systemd/", ".config/autostart/", "LaunchAgents/*/", "LaunchDaemons/*/", "/var/spool/cron*/"],
  ...["/etc/cron*/", "/etc/systemd/", "/etc/init*/", "/etc/rc*/", "/etc/profile*/"],
  ...ofAllHosts("instructionFiles"),
];

export const PERSISTENT_EXCEPTIONS = ofAllHosts("workFolders");
