import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { offerMirrors } from "./mirrors.ts";
import { pathWithToolchains } from "./shelf.ts";
import { installToolchains } from "./toolchains.ts";

function homeWith(files: Record<string, string>) {
  const home = mkdtempSync(join(tmpdir(), "deskhand-toolchains-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  function write(path: string, text: string): void {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  for (const [path, text] of Object.entries(files)) write(path, text);
  const repositories = ["library", "shop"].map((name) => ({
    name,
    url: "",
    baseBranch: "main",
    primary: name === "shop",
  }));
  const project = { repositories, registries: { npm: null, apt: null, aptSecurity: null } };
  const said: string[] = [];
  return {
    home,
    write,
    said,
    install: () => installToolchains({ home, project, environment: {}, say: (_, text) => said.push(text) }),
    linked: (program: string) =>
      readlinkSync(join(home, ".toolchains/bin", program)).replace(`${home}/.toolchains/`, ""),
  };
}

const release = (name: string, program: string, replaces = "") => ({
  [`.toolchains/${name}/bin/${program}`]: "",
  [`.toolchains/${name}/.complete`]: replaces,
});

test("repositories that name nothing leave the home as it is", async () => {
  const { home, install, said } = homeWith({ "repos/shop/package.json": "{}", "repos/shop/examples/go.mod": "" });
  await install();
  expect([existsSync(join(home, ".toolchains")), said]).toEqual([false, []]);
});

test("releases that are there are linked at once, and follow the primary repository's files", () => {
  const { install, linked, write, said } = homeWith({
    ...release("go-1.22.12", "go"),
    ...release("go-1.23.4", "go"),
    "repos/library/go.mod": "go 1.23",
    "repos/shop/api/go.mod": "go 1.22",
  });
  void install();
  expect(linked("go")).toBe("go-1.22.12/bin/go");
  write("repos/shop/api/go.mod", "go 1.23.1");
  void install();
  expect([linked("go"), said]).toEqual(["go-1.23.4/bin/go", []]);
});

test("a release that stood in for another is used again, and is reported again", async () => {
  const { install, linked, said } = homeWith({
    ...release("rust-1.90.0", "cargo", "nightly"),
    "repos/shop/rust-toolchain": "nightly",
  });
  await install();
  expect(linked("cargo")).toBe("rust-1.90.0/bin/cargo");
  expect(said).toEqual([
    "Rust nightly, which rust-toolchain asks for, is not to be had from conda-forge. Rust 1.90.0 is used instead.",
  ]);
});

test("a dependency that was downloaded into the checkout names nothing", async () => {
  const { home, install, said } = homeWith({
    "repos/shop/.gitignore": "deps\n.tool-versions",
    "repos/shop/.tool-versions": "ruby 3",
    "repos/shop/deps/parser/.tool-versions": "erlang 27",
    "repos/shop/engine/.nvmrc": "iojs",
    "repos/shop/[new]/.python-version": "pypy",
  });
  execFileSync("sh", ["-c", "git init -q; git init -q engine"], { cwd: join(home, "repos/shop") });
  await install();
  expect(said.map((text) => text.split(",")[0])).toEqual(["ruby 3", "Python pypy"]);
});

test("the settings for mirrors follow the server's, until a script or a person writes to them", () => {
  const { home, write } = homeWith({ ".mambarc": "mine" });
  const paths = [".cargo/config.toml", ".m2/settings.xml", ".mambarc"];
  const offer = (text: string) => offerMirrors(home, Object.fromEntries(paths.map((path) => [path, text])));
  const read = () => paths.map((path) => existsSync(join(home, path)) && readFileSync(join(home, path), "utf8"));
  offer("first");
  write(".m2/settings.xml", "the script's");
  offer("second");
  expect(read()).toEqual(["second", "the script's", "mine"]);
  offerMirrors(home, {});
  expect(read()).toEqual([false, "the script's", "mine"]);
});

test("a project's own rustup comes before the Rust that is installed for it, in a login shell too", () => {
  const path = pathWithToolchains("/home/a", "/usr/bin");
  expect(path).toMatch(/\.cargo\/bin:.*\.toolchains\/bin:/);
  const profile = join(import.meta.dirname, "../../../recipe/files/desktop/shell/profile");
  const env = { HOME: "/home/a", PATH: "/usr/bin" };
  expect(execFileSync("/bin/sh", ["-c", '. "$0"; printf %s "$PATH"', profile], { env, encoding: "utf8" })).toBe(path);
});
