; The capture names are explained in docs/languages.md.

[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import

[
  (struct_item name: (_) @name body: (field_declaration_list)? @body)
  (union_item name: (_) @name body: (_) @body)
  (enum_item name: (_) @name body: (_) @body)
  (trait_item name: (_) @name body: (_) @body)
  (associated_type name: (_) @name)
  (type_item name: (_) @name type: (_) @value @type)
] @definition.class
(mod_item name: (_) @name body: (_) @body) @definition.namespace
(impl_item type: (_) @owner) @scope.owner

[
  (function_item name: (_) @name return_type: (_)? @type body: (_) @body)
  (function_signature_item name: (_) @name return_type: (_)? @type)
  (macro_definition name: (_) @name . _ @body)
] @definition.function

[
  (const_item name: (_) @name type: (_) @type value: (_)? @value)
  (static_item name: (_) @name type: (_) @type value: (_)? @value)
] @definition.variable
(struct_item
  body: (field_declaration_list (field_declaration name: (_) @name type: (_) @type) @definition.field))
(enum_variant name: (_) @name) @definition.property

[(block) (closure_expression) (match_arm) (if_expression) (while_expression) (for_expression)] @scope

(parameter pattern: (identifier) @local type: (_) @type)
(closure_parameters (identifier) @local)
(let_declaration pattern: (identifier) @local type: (_)? @type value: (_)? @value)
(for_expression pattern: (identifier) @local value: (_) @collection)
; Some(a) and Ok(a) take the one element out of their wrapper.
(let_condition
  pattern: (tuple_struct_pattern type: (identifier) @_wrapper . (identifier) @local .)
  value: (_) @collection
  (#any-of? @_wrapper "Some" "Ok"))
(let_declaration
  pattern: (tuple_struct_pattern type: (identifier) @_wrapper . (identifier) @local .)
  value: (_) @collection
  (#any-of? @_wrapper "Some" "Ok"))
(tuple_struct_pattern type: (_) (identifier) @local)
[
  (tuple_pattern (identifier) @local)
  (slice_pattern (identifier) @local)
  (ref_pattern (identifier) @local)
  (mut_pattern (identifier) @local)
  (reference_pattern (identifier) @local)
  (field_pattern name: (shorthand_field_identifier) @local)
  (field_pattern pattern: (identifier) @local)
]
(type_parameter name: (_) @local.type bounds: (trait_bounds . (_) @type)?)

[
  (call_expression)
  (field_expression)
  (macro_invocation)
  (_expression/scoped_identifier)
  (_pattern/scoped_identifier)
  (scoped_type_identifier)
  (_type/type_identifier)
  (_expression/identifier)
] @use
(generic_type type: (type_identifier) @use)
(struct_expression name: (type_identifier) @use)
(struct_pattern type: (type_identifier) @use)
(tuple_struct_pattern type: (scoped_identifier) @use)
(impl_item trait: (type_identifier) @use)
; A macro's arguments are only tokens, but a name before a bracket is a call.
(token_tree (identifier) . (token_tree . "(") @use)
(arguments [(string_literal) (raw_string_literal)] @use.type (#match? @use.type "[{][A-Za-z_:]"))
(token_tree [(string_literal) (raw_string_literal)] @use.type (#match? @use.type "[{][A-Za-z_:]"))
