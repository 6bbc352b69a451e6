; Shared by JavaScript and TypeScript. The capture names are explained in docs/languages.md.

(class_declaration name: (_) @name body: (_) @body) @definition.class
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @definition.class
(export_statement value: (class name: (_)? @name body: (_) @body) @definition.class)

(variable_declarator
  name: (identifier) @name
  value: [
    (arrow_function body: (_) @body @value)
    (function_expression body: (_) @body)
    (generator_function body: (_) @body)
  ]) @definition.function
(statement_block
  (lexical_declaration
    (variable_declarator
      name: (identifier) @name
      value: (call_expression
        function: (_) @_hook
        arguments: (arguments . (arrow_function body: (_) @body @value)))) @definition.function)
  (#any-of? @_hook "useCallback" "React.useCallback"))
(function_declaration name: (_) @name body: (_) @body) @definition.function
(generator_function_declaration name: (_) @name body: (_) @body) @definition.function
(export_statement
  value: [(arrow_function body: (_) @body @value) (function_expression body: (_) @body)]
    @definition.function)

; A function or class expression with a name of its own, where nothing else names it.
[
  (arguments (function_expression name: (_) @name body: (_) @body) @definition.function)
  (return_statement (function_expression name: (_) @name body: (_) @body) @definition.function)
  (binary_expression (function_expression name: (_) @name body: (_) @body) @definition.function)
  (ternary_expression (function_expression name: (_) @name body: (_) @body) @definition.function)
  (parenthesized_expression
    (function_expression name: (_) @name body: (_) @body) @definition.function)
]
(return_statement (class name: (_) @name body: (_) @body) @definition.class)

(method_definition "get" name: (_) @name body: (_) @body) @definition.getter
(method_definition name: (_) @name body: (_) @body) @definition.method
(pair
  key: [(property_identifier) (string)] @name
  value: [(arrow_function body: (_) @body @value) (function_expression body: (_) @body)])
  @definition.method

; exports.f = ..., module.exports.f = ..., A.prototype.f = ..., A.f = ...
(expression_statement
  (assignment_expression
    left: (member_expression object: (_) @owner property: (_) @name)
    right: [
      (arrow_function body: (_) @body @value)
      (function_expression body: (_) @body)
      (generator_function body: (_) @body)
    ]) @definition.function)
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  right: (class body: (_) @body)
  (#any-of? @_exports "module" "exports" "module.exports")) @definition.class
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  right: [
    (call_expression) (new_expression) (string) (template_string) (number) (array) (true) (false)
  ] @value
  (#any-of? @_exports "exports" "module.exports")) @definition.variable

(variable_declarator name: (identifier) @name value: (_)? @value) @definition.variable
(assignment_expression
  left: (member_expression object: (this) @receiver property: (_) @attribute)
  right: (_) @value)

[(import_statement) (export_statement)] @import
(variable_declarator
  value: [(call_expression) (member_expression) (await_expression)] @_value
  (#match? @_value "\\b(require|import)[(]")) @import
(call_expression function: (import)) @import
((call_expression function: (identifier) @_require) @import (#eq? @_require "require"))
((assignment_expression left: (_) @_target) @import (#match? @_target "^(module[.])?exports"))
(program
  (expression_statement (call_expression arguments: (arguments) @_arguments) @import)
  (#match? @_arguments "^[(]\\s*((module[.])?exports,|require[(].*, exports[)])"))

; The options of a component or a store, whose functions have its members as `this`.
(export_statement value: (object) @value @scope.object)
(call_expression
  function: [(identifier) @_maker (member_expression property: (_) @_maker)]
  arguments: (arguments (object) @value @scope.object)
  (#any-of? @_maker "defineComponent" "defineNuxtComponent" "defineStore" "extend" "component"))
(new_expression
  constructor: (identifier) @_maker
  arguments: (arguments (object) @value @scope.object)
  (#eq? @_maker "Vue"))
(assignment_expression
  left: (member_expression) @_target
  right: (object) @value @scope.object
  (#eq? @_target "module.exports"))

[(arrow_function body: (_) @body) (function_expression body: (_) @body)] @scope.function
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope

(arrow_function parameter: (identifier) @local)
(catch_clause parameter: (identifier) @local)
(for_in_statement kind: _ left: (identifier) @local right: (_) @collection)
(variable_declarator name: [(object_pattern) (array_pattern)] value: (_)) @implied
(for_in_statement left: [(object_pattern) (array_pattern)]) @implied
(call_expression
  function: [(identifier) @_callee (member_expression property: (_) @_callee)]
  arguments: (arguments . [(arrow_function) (function_expression)])
  (#match? @_callee "^(then|forEach|map|flatMap|filter|find|some|every|memo|forwardRef|use\\w*Store)$"))
  @implied
(shorthand_property_identifier_pattern) @local
(pair_pattern value: (identifier) @local)
(array_pattern (identifier) @local)
(rest_pattern (identifier) @local)
(assignment_pattern left: (identifier) @local)

(return_statement (_) @result)

[
  (call_expression)
  (new_expression)
  (member_expression)
  (primary_expression/identifier)
  (shorthand_property_identifier)
] @use
(assignment_expression left: (identifier) @use)
