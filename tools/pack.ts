/**
 * usage: node tools/pack.ts FOLDER PIFOLD [PIFOLD-EMBED]
 *
 * Packs built programs into FOLDER: an archive, this platform's npm package, and the Pi package `pi-fold`.
 */

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";

const ROOT = resolve(import.meta.dirname, "..");
const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64"];
const PLATFORM = `${process.platform}-${process.arch}`;

const [out, pifold, ...others] = process.argv.slice(2).map((path) => resolve(path));
if (!out || !pifold) throw new Error("usage: node tools/pack.ts FOLDER PIFOLD [PIFOLD-EMBED]");
const programs = [pifold, ...others];
const version = run(pifold, "--version").split(" ")[1];
const scratch = mkdtempSync(join(tmpdir(), "pifold-pack-"));

try {
	mkdirSync(out, { recursive: true });
	for (const file of [archive(out), platformPackage(out), piPackage(out)]) console.log(file);
} finally {
	rmSync(scratch, { recursive: true });
}

function archive(out: string): string {
	const name = `pifold-${version}-${PLATFORM}`;
	stage(name, ["README.md", "docs"], ".");
	const file = join(out, `${name}.tar.gz`);
	run("tar", "-czf", file, "-C", scratch, name);
	return file;
}

function platformPackage(out: string): string {
	const name = `pi-fold-${PLATFORM}`;
	return npmPack(stage(name, [], "bin"), out, {
		name,
		description: `The programs of pi-fold, for ${PLATFORM}`,
		license: "MIT",
		os: [process.platform],
		cpu: [process.arch],
		libc: libc(),
		bin: Object.fromEntries(programs.map((program) => [basename(program), `bin/${basename(program)}`])),
	});
}

/** The C library that the programs were built on, so that npm gives them to no Linux that has the other. */
function libc(): string[] | undefined {
	// Anywhere else, npm refuses a package that names one.
	if (process.platform !== "linux") return undefined;
	const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
	return [header.glibcVersionRuntime ? "glibc" : "musl"];
}

function piPackage(out: string): string {
	const folder = stage("pi-fold", ["README.md"]);
	// Pi gets the TypeScript, since only in code that it compiles itself does it supply its own packages.
	cpSync(join(ROOT, "crates/extension/src"), join(folder, "src"), { recursive: true });
	// Node strips no types under node_modules, so a host that imports the package gets JavaScript.
	run(join(ROOT, "node_modules/.bin/tsc"), "-p", join(ROOT, "crates/extension"), "--outDir", join(folder, "dist"));
	return npmPack(folder, out, {
		...JSON.parse(readFileSync(join(ROOT, "crates/extension/package.json"), "utf8")),
		private: undefined,
		optionalDependencies: Object.fromEntries(PLATFORMS.map((platform) => [`pi-fold-${platform}`, version])),
	});
}

/** A scratch folder with the licence, `files` of the repository and, in its folder `bin`, the programs. */
function stage(name: string, files: string[], bin?: string): string {
	const folder = join(scratch, name);
	for (const file of ["LICENSE", ...files]) cpSync(join(ROOT, file), join(folder, file), { recursive: true });
	if (bin) for (const program of programs) cpSync(program, join(folder, bin, basename(program)));
	return folder;
}

function npmPack(folder: string, out: string, manifest: object): string {
	writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, version }, null, 2));
	return join(out, run("npm", "pack", "--silent", "--pack-destination", out, folder));
}

function run(program: string, ...args: string[]): string {
	return execFileSync(program, args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim();
}
