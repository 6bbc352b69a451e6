; What C and C++ share. The capture names are explained in docs/languages.md.
; An @owner also lets the language refuse a match that only the surroundings can rule out.

(preproc_include path: [(string_literal) (system_lib_string)]) @import

[
  (struct_specifier name: (_) @name body: (_) @body)
  (union_specifier name: (_) @name body: (_) @body)
  (enum_specifier name: (_) @name body: (_) @body)
] @definition.class @owner

; `typedef struct tag {...} Name` is the class Name, and the tag is its alias.
(type_definition type: (_ body: (_) @body) . declarator: (type_identifier) @name) @definition.class
(type_definition
  type: (_ name: (_) @name body: (_) @body)
  .
  declarator: (type_identifier) @value
  (#not-eq? @name @value)) @definition.class
(type_definition type: (_ !body) @type declarator: (_) @name) @definition.class
(type_definition
  type: (_ body: (_))
  declarator: [(pointer_declarator) (array_declarator)] @name @definition.class)

(function_definition type: (_)? @type declarator: (_) @name @owner body: (_)? @body)
  @definition.function
(declaration
  type: (_)? @type
  declarator: [(function_declarator) (pointer_declarator)] @name @owner) @definition.function
(preproc_function_def name: (_) @name value: (_)? @body) @definition.function
(preproc_def name: (_) @name value: (_) @value) @definition.variable
(preproc_call) @definitions

(declaration
  type: (_) @type
  declarator: [
    (identifier) @name
    (array_declarator declarator: (identifier) @name)
    (pointer_declarator
      declarator: [
        (identifier) @name
        (pointer_declarator declarator: (identifier) @name)
        (array_declarator declarator: (identifier) @name)
      ])
    (function_declarator declarator: (parenthesized_declarator (_ declarator: (identifier) @name)))
    (init_declarator
      declarator: [
        (identifier) @name
        (_ declarator: [
          (identifier) @name
          (_ declarator: [(identifier) @name (_ declarator: (identifier) @name)])
        ])
        (function_declarator
          declarator: (parenthesized_declarator
            (_ declarator: [(identifier) @name (array_declarator declarator: (identifier) @name)])))
      ]
      value: (_) @value)
  ]) @definition.variable
(field_declaration type: (_) @type declarator: (_) @name) @definition.field
(enumerator name: (_) @name value: (_)? @value) @definition.variable

[(compound_statement) (for_statement)] @scope

(parameter_declaration
  type: (_) @type
  declarator: [
    (identifier) @local
    (_ declarator: [(identifier) @local (_ declarator: (identifier) @local)])
    (function_declarator declarator: (parenthesized_declarator (_ declarator: (identifier) @local)))
  ])

[(call_expression) (field_expression) (expression/identifier) (type_specifier/type_identifier)] @use
(assignment_expression left: (identifier) @use)
; pointers.py tells which of these may store a function.
(assignment_expression operator: "=" right: [(identifier) (pointer_expression) (cast_expression)])
  @implied
(init_declarator value: (initializer_list)) @implied
(translation_unit (declaration (init_declarator value: [(identifier) (pointer_expression)]) @implied))
(compound_literal_expression) @implied
[
  (struct_specifier name: (type_identifier) @use.type !body)
  (union_specifier name: (type_identifier) @use.type !body)
  (enum_specifier name: (type_identifier) @use.type !body)
]
