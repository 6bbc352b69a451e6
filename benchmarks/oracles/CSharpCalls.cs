// Print the call sites of C# projects as Roslyn resolves them. README.md has the format.
//
// Usage: sh csharp_calls.sh DOTNET_ROOT ROOT PROJECT.csproj...
//
// Each project is compiled with the projects that it references and the SDK's own assemblies.
// No package is restored, so calls into packages are unresolved.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Xml.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var root = Path.GetFullPath(args[1]);
var options = new CSharpParseOptions(LanguageVersion.Preview);
var sdk = Directory.GetFiles(Path.Combine(args[0], "packs"), "*.dll", SearchOption.AllDirectories)
    .Where(path => path.Contains("/ref/"))
    .Select(path => (MetadataReference)MetadataReference.CreateFromFile(path))
    .ToList();
var compiled = new Dictionary<string, CSharpCompilation>();

var analysed = args.Skip(2)
    .Select(project => Compile(Path.GetFullPath(project, root)))
    .SelectMany(each => each.SyntaxTrees.Where(tree => tree.FilePath != "").Select(tree => each.GetSemanticModel(tree)))
    .ToList();
Print(new { files = analysed.Select(model => model.SyntaxTree.FilePath) });
foreach (var model in analysed)
    foreach (var node in model.SyntaxTree.GetRoot().DescendantNodes())
        PrintSite(model, node);

void Print(object row) => Console.WriteLine(JsonSerializer.Serialize(row));

IEnumerable<string> Includes(string project, string item) =>
    XDocument.Load(project).Descendants().Where(each => each.Name.LocalName == item)
        .Select(each => each.Attribute("Include")?.Value).OfType<string>();

IEnumerable<string> Referenced(string project) =>
    Includes(project, "ProjectReference")
        .Select(path => Path.GetFullPath(path.Replace('\\', '/'), Path.GetDirectoryName(project)))
        .Where(File.Exists)
        .SelectMany(path => Referenced(path).Append(path))
        .Distinct();

CSharpCompilation Compile(string project)
{
    if (compiled.TryGetValue(project, out var known))
        return known;
    var usings = Includes(project, "Using");
    if (File.ReadAllText(project).Contains("<ImplicitUsings>enable"))
        usings = usings.Concat(["System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net.Http", "System.Threading", "System.Threading.Tasks"]);
    var trees = Directory.GetFiles(Path.GetDirectoryName(project), "*.cs", SearchOption.AllDirectories)
        .Order()
        .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), options, Path.GetRelativePath(root, path)))
        .Append(CSharpSyntaxTree.ParseText(string.Concat(usings.Select(each => $"global using {each};")), options));
    return compiled[project] = CSharpCompilation.Create(
        Path.GetFileNameWithoutExtension(project),
        trees,
        sdk.Concat(Referenced(project).Select(path => Compile(path).ToMetadataReference())),
        new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));
}

void PrintSite(SemanticModel model, SyntaxNode node)
{
    var callee = node switch
    {
        InvocationExpressionSyntax call => call.Expression,
        ObjectCreationExpressionSyntax creation => creation.Type,
        _ => null,
    };
    var name = callee switch
    {
        MemberAccessExpressionSyntax access => access.Name,
        MemberBindingExpressionSyntax binding => binding.Name,
        QualifiedNameSyntax qualified => qualified.Right,
        _ => callee as SimpleNameSyntax,
    };
    if (name is null || name.Identifier.Text == "nameof")
        return;
    // The name of a delegate's call is a variable, and that of a construction is a type.
    var symbols = new List<ISymbol> { model.GetSymbolInfo(name).Symbol };
    if (node is ObjectCreationExpressionSyntax)
        symbols.Add(model.GetSymbolInfo(node).Symbol);
    var places = symbols.OfType<ISymbol>()
        .Select(each => each is IMethodSymbol { ReducedFrom: { } extension } ? extension : each)
        .Where(each => each is not IErrorTypeSymbol)
        .SelectMany(each => each.OriginalDefinition.Locations.Select(place => (Symbol: each, Place: place)))
        .ToList();
    Print(new
    {
        path = node.SyntaxTree.FilePath,
        line = LineOf(name.GetLocation()),
        start_line = LineOf(node.GetLocation()),
        name = name.Identifier.Text,
        targets = places.Where(each => each.Place.IsInSource).Select(each => new
        {
            path = each.Place.SourceTree.FilePath,
            line = LineOf(each.Place),
            kind = each.Symbol switch
            {
                IMethodSymbol => "function",
                ITypeParameterSymbol or ILocalSymbol or IParameterSymbol => "local",
                ITypeSymbol => "class",
                _ => "variable",
            },
        }),
        outside = places.Any(each => each.Place.IsInMetadata),
    });
}

int LineOf(Location place) => place.GetLineSpan().StartLinePosition.Line + 1;
