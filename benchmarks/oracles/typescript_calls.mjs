// Print the call sites of a TypeScript project as its compiler resolves them.
// README.md has the format.
//
// Usage: NODE_PATH=DIR node typescript_calls.mjs ROOT [PATTERN]
//
// DIR holds the typescript package (5.x). Analyses the files of ROOT/tsconfig.json whose relative
// path matches the regular expression PATTERN. Calls into missing packages are unresolved.

import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

if (process.argv.length < 3) {
  console.error("usage: node typescript_calls.mjs ROOT [PATTERN]");
  process.exit(2);
}
const ts = createRequire(import.meta.url)("typescript");
const root = realpathSync(process.argv[2]);
const pattern = new RegExp(process.argv[3] ?? "");

const relative = (file) => path.relative(root, file);
const isInside = (node) => !/^\.\.\/|(^|\/)node_modules\//.test(relative(node.getSourceFile().fileName));
const lineOf = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;

const config = ts.getParsedCommandLineOfConfigFile(path.join(root, "tsconfig.json"), undefined, {
  ...ts.sys,
  onUnRecoverableConfigFileDiagnostic(diagnostic) {
    throw new Error(ts.flattenDiagnosticMessageText(diagnostic.messageText, "\n"));
  },
});
const program = ts.createProgram(config.fileNames, config.options);
const checker = program.getTypeChecker();

/** The name in a callee such as `f`, `a.f!`, `(f as any)` or `super`, if it has one. */
function nameOf(callee) {
  while (
    ts.isParenthesizedExpression(callee) ||
    ts.isNonNullExpression(callee) ||
    ts.isAssertionExpression(callee) ||
    ts.isSatisfiesExpression(callee)
  ) {
    callee = callee.expression;
  }
  if (ts.isPropertyAccessExpression(callee)) return callee.name;
  if (ts.isIdentifier(callee) || callee.kind === ts.SyntaxKind.SuperKeyword) return callee;
}

function kindOf(declaration) {
  const { parent } = declaration;
  if (ts.isClassLike(declaration)) return "class";
  if (ts.isTypeElement(declaration) && !ts.isClassLike(parent)) return "member";
  if (ts.isObjectLiteralExpression(parent)) return "member";
  if (ts.isAccessor(declaration) || ts.isPropertyDeclaration(declaration)) return "variable";
  if (ts.isFunctionLike(declaration)) return "function";
  if (ts.isParameterPropertyDeclaration(declaration, parent)) return "variable";
  const scope = ts.findAncestor(parent, (node) => ts.isFunctionLike(node) || ts.isBlock(node));
  return scope ? "local" : "variable";
}

function declared(symbol) {
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  // A type or a namespace can share the callee's symbol, but is not what is called.
  return (symbol?.declarations ?? []).filter(
    (node) =>
      !ts.isInterfaceDeclaration(node) &&
      !ts.isTypeAliasDeclaration(node) &&
      !ts.isModuleDeclaration(node) &&
      !ts.isSourceFile(node),
  );
}

/** The symbol that a declaration only renames: `{ f } = a`, `g = a.f`, `{ f }` or `{ g: f }`. */
function renamedBy(node) {
  if (ts.isBindingElement(node) && ts.isObjectBindingPattern(node.parent)) {
    // In `({ f }: { f(): void }) => ...`, the member only spells out a parameter.
    const { type } = node.parent.parent;
    if (ts.isParameter(node.parent.parent) && type && ts.isTypeLiteralNode(type)) return;
    const holder = checker.getNonNullableType(checker.getTypeAtLocation(node.parent));
    return holder.getProperty((node.propertyName ?? node.name).getText());
  }
  if (ts.isShorthandPropertyAssignment(node)) return checker.getShorthandAssignmentValueSymbol(node);
  if ((ts.isVariableDeclaration(node) || ts.isPropertyAssignment(node)) && node.initializer) {
    const name = nameOf(node.initializer);
    return name && checker.getSymbolAtLocation(name);
  }
}

function declarationsOf(call, name) {
  const found = new Set(declared(checker.getSymbolAtLocation(name)));
  for (const node of found) for (const source of declared(renamedBy(node))) found.add(source);
  const declarations = [...found];
  if (ts.isNewExpression(call) || name.kind === ts.SyntaxKind.SuperKeyword) {
    const members = declarations.filter(ts.isClassLike).flatMap((node) => [...node.members]);
    declarations.push(...members.filter(ts.isConstructorDeclaration));
  }
  return declarations;
}

function print(call, name) {
  const declarations = declarationsOf(call, name);
  const site = {
    path: relative(call.getSourceFile().fileName),
    line: lineOf(name),
    start_line: lineOf(call),
    name: name.getText(),
    targets: declarations.filter(isInside).map((node) => ({
      path: relative(node.getSourceFile().fileName),
      line: lineOf(ts.getNameOfDeclaration(node) ?? node),
      kind: kindOf(node),
    })),
    outside: !declarations.every(isInside),
  };
  console.log(JSON.stringify(site));
}

function visit(node) {
  if (ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isTaggedTemplateExpression(node)) {
    const name = nameOf(node.tag ?? node.expression);
    if (name) print(node, name);
  }
  ts.forEachChild(node, visit);
}

const files = config.fileNames.filter((file) => pattern.test(relative(file))).sort();
console.log(JSON.stringify({ files: files.map(relative) }));
for (const file of files) visit(program.getSourceFile(file));
