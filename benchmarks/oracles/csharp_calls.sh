#!/bin/sh
# Builds CSharpCalls.cs with the compiler of a .NET SDK (8 or later), and runs it.
# MSBuild is not used, since it would try to restore packages.
set -e
export DOTNET_ROOT="$1" DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
roslyn=$(ls -d "$1"/sdk/*/Roslyn/bincore | tail -1)
built=$(mktemp -d)
trap 'rm -r "$built"' EXIT

cp "$roslyn"/Microsoft.CodeAnalysis.dll "$roslyn"/Microsoft.CodeAnalysis.CSharp.dll "$built"
cp "$roslyn"/csc.runtimeconfig.json "$built"/calls.runtimeconfig.json
printf -- '-r:"%s"\n' "$built"/*.dll "$1"/packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll >"$built"/references
"$1"/dotnet "$roslyn"/csc.dll -nologo -out:"$built"/calls.dll @"$built"/references \
    "$(dirname "$0")"/CSharpCalls.cs >&2
"$1"/dotnet "$built"/calls.dll "$@"
