; The capture names are explained in docs/languages.md.

(function_declaration
  name: [
    (identifier) @name
    (dot_index_expression table: (_) @owner field: (_) @name)
    (method_index_expression table: (_) @owner method: (_) @name)
  ]
  parameters: (_) . [(comment) (block) "end"] @body) @definition.function
(assignment_statement
  (variable_list
    . [(identifier) @name (dot_index_expression table: (_) @owner field: (_) @name)] .)
  (expression_list
    . (function_definition parameters: (_) . [(comment) (block) "end"] @body))) @definition.function
(field
  name: [(identifier) (string)] @name
  value: (function_definition parameters: (_) . [(comment) (block) "end"] @body)) @definition.method

; Busted makes a function of each group and each example.
(function_call
  name: (identifier) @_test
  arguments: (arguments . (string) @name . (function_definition body: (_) @body))
  (#any-of? @_test "describe" "context" "it")) @definition.method

(variable_declaration
  (assignment_statement (variable_list . (identifier) @name) (expression_list . (_) @value))
    @definition.variable)
(chunk
  (assignment_statement
    (variable_list
      . [(identifier) @name (dot_index_expression table: (_) @owner field: (_) @name)] .)
    (expression_list . (_) @value)) @definition.variable)

((assignment_statement (expression_list . (_) @_value)) @import (#match? @_value "^require\\b"))
((function_call name: (identifier) @_require) @import (#eq? @_require "require"))
(chunk (return_statement) @import)

(function_definition parameters: (_) . [(comment) (block) "end"] @body) @scope.function
[(do_statement) (for_statement) (while_statement) (repeat_statement) (if_statement)] @scope

(parameters (identifier) @local)
(variable_declaration (variable_list (identifier) @local))
(variable_declaration (assignment_statement (variable_list (identifier) (identifier) @local)))
(for_generic_clause (variable_list (identifier) @local))
(for_numeric_clause name: (identifier) @local)

(return_statement (expression_list . (_) @result))

(function_call) @use
[
  (arguments [(identifier) (dot_index_expression)] @use)
  (expression_list [(identifier) (dot_index_expression)] @use)
  (binary_expression [(identifier) (dot_index_expression)] @use)
  (unary_expression [(identifier) (dot_index_expression)] @use)
  (bracket_index_expression [(identifier) (dot_index_expression)] @use)
  (field value: [(identifier) (dot_index_expression)] @use)
  (if_statement condition: [(identifier) (dot_index_expression)] @use)
]
