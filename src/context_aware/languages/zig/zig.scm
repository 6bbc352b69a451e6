; The capture names are explained in docs/languages.md.

(variable_declaration
  "const" . (identifier) @name
  [
    (struct_declaration "{" @body)
    (enum_declaration "{" @body)
    (union_declaration "{" @body)
    (opaque_declaration "{" @body)
    (error_set_declaration "{" @body)
  ]) @definition.class

(function_declaration name: (_) @name type: (_) @type body: (_)? @body) @definition.function
(test_declaration [(string) (identifier)] @name (block) @body) @definition.method

(variable_declaration ["const" "var"] . (identifier) @name type: (_)? @type "=" . (_) @value)
  @definition.variable
; A file is a struct, and only its variables are offered to other files.
(source_file (container_field name: (identifier) @name type: (_)? @type) @definition.variable)
(_ "{" (container_field name: (identifier) @name type: (_)? @type) @definition.field)

((variable_declaration "=" . (_) @_value) @import (#match? @_value "^@(import|This)[(]"))
((builtin_function (builtin_identifier) @_name) @import (#eq? @_name "@import"))

[(block) (for_statement) (while_statement) (if_statement) (switch_case)] @scope
; What a generic function returns.
(return_expression (struct_declaration) @scope.owner @owner)

(parameter name: (identifier) @local type: (_) @type)
(for_statement "(" . (_) @collection . ")" (payload . (identifier) @local))
(if_statement condition: (_) @value . ")" . (payload (identifier) @local))
(payload (identifier) @local)

[(call_expression) (field_expression) (identifier)] @use
