// The usual public package registries. General file hosts, such as GitHub and cloud storage, are left out although some
// downloads lead there, because anyone can receive data on them.

const NAMES = {
  javascript: "registry.npmjs.org registry.npmjs.com registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io",
  python: "pypi.org pypi.python.org files.pythonhosted.org",
  conda: "conda.anaconda.org repo.anaconda.com",
  go: "proxy.golang.org sum.golang.org",
  rust: "crates.io index.crates.io static.crates.io",
  ruby: "rubygems.org index.rubygems.org",
  maven: "repo.maven.apache.org repo1.maven.org",
  gradle: "plugins.gradle.org plugins-artifacts.gradle.org services.gradle.org",
  dotnet: "api.nuget.org globalcdn.nuget.org",
  php: "packagist.org repo.packagist.org",
  dart: "pub.dev",
  elixir: "repo.hex.pm builds.hex.pm",
  haskell: "hackage.haskell.org",
  perl: "www.cpan.org cpan.metacpan.org",
  r: "cran.r-project.org cloud.r-project.org",
};

export const PUBLIC_REGISTRIES = Object.values(NAMES)
  .flatMap((names) => names.split(" "))
  .flatMap((name) => [`${name}:443`, `${name}:80`]);
