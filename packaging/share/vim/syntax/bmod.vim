if exists("b:current_syntax")
  finish
endif

syntax keyword bmodBlock functions data parameter parameters transformed model generated quantities
syntax keyword bmodKeyword if else for in while break continue return target jacobian print reject fatal_error
syntax keyword bmodType int real vector row_vector matrix array void simplex ordered positive_ordered unit_vector
syntax keyword bmodType sum_to_zero_vector sum_to_zero_matrix cholesky_factor_corr cholesky_factor_cov
syntax keyword bmodType corr_matrix cov_matrix row_stochastic_matrix column_stochastic_matrix
syntax match bmodBound /\<\(lower\|upper\|offset\|multiplier\)\ze\s*=[^=]/
syntax match bmodNumber /\(\<\d\+\.\=\d*\|\.\d\+\)\([eE][-+]\=\d\+\)\=/
syntax match bmodTilde /\~/ nextgroup=bmodDistribution skipwhite skipnl
syntax match bmodDistribution /\h\w*/ contained
syntax region bmodString start=/"/ end=/"/ oneline
syntax region bmodName start=/`/ end=/`/ oneline
syntax match bmodComment /\(\/\/\|#\).*/ contains=@Spell
syntax region bmodComment start=/\/\*/ end=/\*\// contains=@Spell
syntax match bmodInclude /#include\>.*/

highlight default link bmodBlock Structure
highlight default link bmodKeyword Statement
highlight default link bmodType Type
highlight default link bmodBound Special
highlight default link bmodNumber Number
highlight default link bmodTilde Operator
highlight default link bmodDistribution Function
highlight default link bmodString String
highlight default link bmodName Identifier
highlight default link bmodComment Comment
highlight default link bmodInclude Include

let b:current_syntax = "bmod"
