; The capture names are explained in docs/languages.md.

(class_definition name: (identifier) @name body: (_) @body) @definition.class

(function_definition
  name: (identifier) @name
  return_type: (_)? @type
  body: (_) @body) @definition.function

(assignment left: (identifier) @name type: (_)? @type right: (_)? @value) @definition.variable
(assignment left: [(pattern_list (identifier) @name) (tuple_pattern (identifier) @name)])
  @definition.variable
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)]))
  @definition.variable

(assignment
  left: (attribute object: (identifier) @receiver attribute: (identifier) @attribute)
  type: (_)? @type
  right: (_)? @value)

(assignment left: (pattern_list (attribute object: (identifier) @receiver attribute: (_) @attribute)))

[(import_statement) (import_from_statement)] @import

; pytest
((function_definition name: (_) @_name) @implied (#match? @_name "^test"))
((decorator) @implied (#match? @implied "^@[\\w.]*fixture"))
((decorator) @import (#match? @import "^@[\\w.]*fixture[(]"))
(module
  (expression_statement (assignment left: (identifier) @_name)) @import
  (#eq? @_name "pytest_plugins"))

[
  (lambda)
  (list_comprehension)
  (set_comprehension)
  (dictionary_comprehension)
  (generator_expression)
] @scope

(parameters (identifier) @local)
(lambda_parameters (identifier) @local)
(default_parameter name: (identifier) @local)
(typed_parameter . (identifier) @local type: (_) @type)
(typed_default_parameter name: (identifier) @local type: (_) @type)
(list_splat_pattern (identifier) @local)
(dictionary_splat_pattern (identifier) @local)
(named_expression name: (identifier) @local value: (_) @value)
(for_statement left: (identifier) @local right: (_) @collection)
(for_in_clause left: (identifier) @local right: (_) @collection)
(for_statement left: (pattern_list (identifier) @local))
(for_in_clause left: (pattern_list (identifier) @local))
(tuple_pattern (identifier) @local)
(assignment left: [(pattern_list) (tuple_pattern)]) @implied
(for_statement left: [(pattern_list) (tuple_pattern)]) @implied
(for_in_clause left: [(pattern_list) (tuple_pattern)]) @implied
(class_definition
  type_parameters: (type_parameter (type [
    (identifier) @local.type
    (constrained_type . (type (identifier) @local.type) (type (_) @type))
  ])))
(function_definition
  type_parameters: (type_parameter (type [
    (identifier) @local.type
    (constrained_type . (type (identifier) @local.type) (type (_) @type))
  ])))
(list_pattern (identifier) @local)
(with_item (as_pattern . (_) @entered alias: (as_pattern_target (identifier) @local)))
(except_clause (as_pattern . (_) @type alias: (as_pattern_target (identifier) @local)))
(as_pattern_target (tuple (identifier) @local))
(case_pattern (dotted_name . (identifier) @local .))
(global_statement (identifier) @outer)
(nonlocal_statement (identifier) @outer)

(return_statement (_) @result)
(yield "yield") @result

[(call) (attribute) (primary_expression/identifier)] @use
(class_pattern (dotted_name) @use)
(case_pattern (dotted_name) @use)
(generic_type (identifier) @use)
(type (string) @use.type)
